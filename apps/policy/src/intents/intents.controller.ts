import { Controller, Get, Headers, HttpCode, Post, Query, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { IntentQuery, LIMITS, SECOND } from '#contracts';
import { Allow, Caller, SignedContent, valid, type Person, type SignedBytes } from '#service';
import { PreviewsService } from '../previews/previews.service.js';
import { isOutcome } from './answers.js';
import { IntentsService } from './intents.service.js';

const patienceOf = (prefer = ''): number =>
  Math.min(Number(/\bwait *= *"?(\d+)/i.exec(prefer)?.[1] ?? 0) * SECOND, LIMITS.longestWait);

@Controller('v1')
export class IntentsController {
  constructor(
    private readonly intents: IntentsService,
    private readonly previews: PreviewsService,
  ) {}

  @Post('intents')
  @Allow('workload')
  async submit(
    @SignedContent() intent: SignedBytes,
    @Headers('prefer') prefer: string | undefined,
    @Res({ passthrough: true }) reply: FastifyReply,
  ) {
    const answer = await this.intents.submit(intent, patienceOf(prefer), () => reply.raw.destroyed);
    void reply.status(isOutcome(answer) ? 200 : 202);
    return answer;
  }

  @Post('previews')
  @HttpCode(200)
  @Allow('workload')
  preview(@SignedContent() preview: SignedBytes) {
    return this.previews.preview(preview);
  }

  @Get('intents')
  @Allow('operator')
  list(@Caller() { tenant }: Person, @Query(valid(IntentQuery)) query: IntentQuery) {
    return this.intents.list(tenant, query);
  }
}
