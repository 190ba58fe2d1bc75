// A script on its own host.
//
//   ledge deploy docs/examples/hello.ts
//   curl 'http://hello.fn.localhost:9000/?name=Ada'

interface Greeting {
  message: string;
  path: string;
}

export default {
  fetch(request: Request): Response {
    const url = new URL(request.url);
    const greeting: Greeting = {
      message: `Hello, ${url.searchParams.get("name") ?? "world"}!`,
      path: url.pathname,
    };
    return Response.json(greeting);
  },
};
