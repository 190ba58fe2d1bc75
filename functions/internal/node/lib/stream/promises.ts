import type { Done, Options } from "../internal/stream/base";
import { finished } from "../internal/stream/finished";
import { connect } from "../internal/stream/pipeline";

const promise = (begin: (done: Done) => void) => new Promise((resolve, reject) => begin((error, result) => (error ? reject(error) : resolve(result))));

export default {
  finished: (stream: unknown, options: Options = {}) => promise((done) => finished(stream, options, done)),
  pipeline(...stages: any[]): Promise<unknown> {
    const last = stages.at(-1), hasOptions = last?.constructor === Object && !("on" in last) && !("writable" in last);
    return promise((done) => connect(stages, hasOptions ? stages.pop() : {}, done));
  },
};
