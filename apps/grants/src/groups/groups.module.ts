import { Module } from '@nestjs/common';
import { GroupsController } from './groups.controller.js';
import { GroupsService } from './groups.service.js';

/** Mailing groups, which recipient checks expand to their members. */
@Module({ controllers: [GroupsController], providers: [GroupsService] })
export class GroupsModule {}
