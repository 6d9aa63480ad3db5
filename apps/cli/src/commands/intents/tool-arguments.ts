import { basename } from 'node:path';
import type { Workload } from '#client';
import { InvalidInput, JsonObject, orInvalid, parseCall, type Json } from '#contracts';
import { readInput, withFile } from '../input.js';

function readPair(pair: string): [string, Json] {
  const [, name, isJson, text] = /^([^=]+?)(:?)=(.*)$/s.exec(pair) ?? [];
  if (name === undefined || text === undefined) {
    throw new InvalidInput(`"${pair}" must be name=text, or name:=JSON`);
  }
  const value = isJson ? orInvalid(() => parseCall(text)) : text;
  if (value instanceof InvalidInput) throw new InvalidInput(`${name}: ${value.message}`);
  return [name, value];
}

interface AttachFlag {
  name: string;
  isList: boolean;
  file: string;
  mediaType: string | undefined;
}

function readAttachFlag(text: string): AttachFlag {
  const [, name, brackets, file, mediaType] = /^([^=]+?)(\[\])?=(.+?)(?:;type=([^;]*))?$/s.exec(text) ?? [];
  if (name === undefined || file === undefined) {
    throw new InvalidInput(`--attach "${text}" must be name=FILE, or name[]=FILE`);
  }
  return { name, isList: brackets !== undefined, file, mediaType };
}

/** Uploads the files, and adds their attachment references to the arguments. */
export async function attachFiles(
  args: JsonObject,
  texts: string[],
  { contents }: Workload,
): Promise<JsonObject> {
  const files = texts.map(readAttachFlag);
  for (const one of files) {
    const clashes = files.some((other) => other !== one && other.name === one.name && !other.isList);
    if (clashes || Object.hasOwn(args, one.name))
      throw new InvalidInput(`the argument ${one.name} is given twice`);
  }
  const values = new Map(Object.entries(args));
  for (const { name, isList, file, mediaType } of files) {
    const bytes = await withFile(file, (content) => content);
    const attachment = await contents.upload(bytes, { name: basename(file), mediaType });
    values.set(name, isList ? [values.get(name) ?? [], attachment].flat() : attachment);
  }
  return Object.fromEntries(values);
}

/** A tool's arguments, from a file and from the command line. No type is guessed: `zip=02134` stays text. */
export async function readToolArguments(pairs: string[], file: string | undefined): Promise<JsonObject> {
  const values = new Map(
    Object.entries(file === undefined ? {} : await readInput(file, JsonObject, { holdsCalls: true })),
  );
  for (const [name, value] of pairs.map(readPair)) {
    if (values.has(name)) throw new InvalidInput(`the argument ${name} is given twice`);
    values.set(name, value);
  }
  return Object.fromEntries(values);
}
