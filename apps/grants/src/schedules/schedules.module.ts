import { Module } from '@nestjs/common';
import { TasksModule } from '../tasks/tasks.module.js';
import { RunsService } from './runs.service.js';
import { SchedulesController } from './schedules.controller.js';

/** Schedules, and the runs that they start. */
@Module({ imports: [TasksModule], controllers: [SchedulesController], providers: [RunsService] })
export class SchedulesModule {}
