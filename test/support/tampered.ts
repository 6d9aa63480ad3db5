/** Every copy of the value that has one part changed or left out, with the path to that part. */
export function* tampered(value, path = '') {
  if (typeof value !== 'object' || value === null) {
    yield [path, typeof value === 'string' ? ` ${value}` : typeof value === 'number' ? value + 1 : !value];
    return;
  }
  for (const [key, part] of Object.entries(value)) {
    const put = (...parts) =>
      Array.isArray(value) ? value.toSpliced(Number(key), 1, ...parts) : { ...value, [key]: parts[0] };
    yield [`${path}/${key} left out`, put()];
    for (const [where, other] of tampered(part, `${path}/${key}`)) yield [where, put(other)];
  }
}
