import type { CallField, Connector, FieldsOf, JsonObject, KindName, Tool } from '#contracts';

/** Something that is wrong in a bundle. */
export interface Fault {
  /** From the part that was checked, such as a tool. */
  path: (string | number)[];
  message: string;
  /** A warning does not keep the bundle from being applied. */
  isWarning?: boolean;
}

/** A tool that describes its call in this field. */
export type ToolWith<Field extends CallField> = Tool & { [Name in Field]: NonNullable<Tool[Name]> };

/** The pure checks of the tools that describe their call in one field. */
export interface CallChecks<Checked extends Tool = Tool> {
  /** The fields of a tool that only some senders honour. A bundle may use those that are listed here. */
  supports?: ('idempotency' | 'precondition')[];
  /** The arguments that the call names, which the tool's schema must declare. */
  argumentsOf(tool: Checked): string[];
  /** What is wrong with the tool as a tool of this connector. Runs when a bundle is applied. */
  faults(tool: Checked, connector: Connector): Iterable<Fault>;
  /** Faults that are reported even while the tool's connector is missing or broken. */
  standaloneFaults?(tool: Checked): Iterable<Fault>;
  /**
   * Refuses arguments that could not be sent, so that nobody approves them. Runs for each call.
   * @throws InvalidInput
   */
  checkArguments?(tool: Checked, args: JsonObject): void;
}

/** A kind's checks, for each of the fields in its schema. */
export type KindChecks<Kind extends KindName> = {
  [Field in keyof FieldsOf<Kind> & CallField]: CallChecks<ToolWith<Field>>;
};
