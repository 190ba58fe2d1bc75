// The parts that every page is made of.

export * from "./controls";
export * from "./dialog";
export * from "./dom";
export * from "./forms";
export * from "./icons";
export * from "./layout";
export * from "./table";
export * from "./toast";
