import { Module } from '@nestjs/common';
import { TasksModule } from '../tasks/tasks.module.js';
import { NarrowingsController } from './narrowings.controller.js';
import { NarrowingsService } from './narrowings.service.js';

/** A workload gives up part of its grant. */
@Module({ imports: [TasksModule], controllers: [NarrowingsController], providers: [NarrowingsService] })
export class NarrowingsModule {}
