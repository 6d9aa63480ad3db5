import { Module } from '@nestjs/common';
import { IntrospectionsController } from './introspections.controller.js';

/** A workload asks what its grant allows. */
@Module({ controllers: [IntrospectionsController] })
export class IntrospectionsModule {}
