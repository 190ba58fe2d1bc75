// Adds a banner to a site's pages and makes their images lazy, as they stream.
//
//   ledge deploy docs/examples/rewrite-html.js --bucket site

export default {
  /** @param {Request} request */
  async fetch(request) {
    const response = await fetch(request);

    // S3 clients sign their requests, and get the stored bytes that a listing describes.
    const isVisit = request.ledge?.caller === null;
    if (!isVisit || !response.headers.get("content-type")?.startsWith("text/html")) return response;

    return new HTMLRewriter()
      .on("body", {
        element(body) {
          body.prepend('<p class="banner">We have moved to our own servers.</p>', { html: true });
        },
      })
      .on("img:not([loading])", {
        element(image) {
          image.setAttribute("loading", "lazy");
        },
      })
      .transform(response);
  },
};
