import { constants, operations } from "../internal/no-files";

export const promises = { constants, ...operations("", (error) => Promise.reject(error)) };

export default promises;
