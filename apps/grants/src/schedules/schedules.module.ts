import { Module } from '@nestjs/common';
import { TasksModule } from '../tasks/tasks.module.js';
import { RunsService } from './runs.service.js';
import { SchedulesController } from './schedules.controller.js';
import { SchedulesService } from './schedules.service.js';

/** Schedules, and the runs that they start. */
@Module({
  imports: [TasksModule],
  controllers: [SchedulesController],
  providers: [SchedulesService, RunsService],
})
export class SchedulesModule {}
