export { types as default } from "../internal/types";
