// Types for the parts of WebSockets that the examples use and browsers lack.
// A project that has Cloudflare's own declarations does not need this file.

interface WebSocket {
  serializeAttachment(value: unknown): void;
  deserializeAttachment<Value>(): Value;
}

declare class WebSocketPair {
  0: WebSocket;
  1: WebSocket;
}

declare class WebSocketRequestResponsePair {
  constructor(request: string, response: string);
}

interface ResponseInit {
  webSocket?: WebSocket;
}

interface DurableObjectState {
  acceptWebSocket(socket: WebSocket, tags?: string[]): void;
  getWebSockets(tag?: string): WebSocket[];
  setWebSocketAutoResponse(pair?: WebSocketRequestResponsePair): void;
}
