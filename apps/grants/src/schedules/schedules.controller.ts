import { Controller } from '@nestjs/common';
import type { Handlers } from '#service';
import { TasksService } from '../tasks/tasks.service.js';
import { RunsService } from './runs.service.js';

@Controller()
export class SchedulesController {
  constructor(
    private readonly tasks: TasksService,
    private readonly runs: RunsService,
  ) {}

  readonly routes: Handlers = {
    'POST /v1/schedules': ({ caller, body }) => this.tasks.start(caller, body),
    'GET /v1/schedules': ({ caller, query }) => this.tasks.schedules(caller, query),
    'GET /v1/schedules/{id}': ({ caller, params }) => this.tasks.schedule(caller, params.id),
    'GET /v1/schedules/{id}/runs': ({ caller, params, query }) => this.tasks.runs(caller, params.id, query),
    'POST /v1/runs': ({ signed }) => this.runs.start(signed),
  };
}
