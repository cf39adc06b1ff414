// oauth2-mock-server with tokens that last four seconds, and a /userinfo that refuses one that has expired.
// Its argument is the port.
const { OAuth2Server } = require("oauth2-mock-server");

const LIFETIME_SECONDS = 4;

/** The claims of the token that a request carries, or nothing if it has none. */
function claimsOf(request) {
  const payload = request.headers.authorization?.split(".")[1];
  return payload && JSON.parse(Buffer.from(payload, "base64url").toString());
}

async function main() {
  const server = new OAuth2Server();
  server.service.on("beforeTokenSigning", ({ payload }) => {
    payload.exp = payload.iat + LIFETIME_SECONDS;
  });
  server.service.on("beforeResponse", ({ body }) => {
    body.expires_in = LIFETIME_SECONDS;
  });
  server.service.on("beforeUserinfo", (response, request) => {
    const claims = claimsOf(request);
    const isValid = claims && claims.exp > Date.now() / 1000;
    response.statusCode = isValid ? 200 : 401;
    response.body = isValid ? claims : { error: "invalid_token" };
  });
  await server.issuer.keys.generate("RS256");
  await server.start(Number(process.argv[2] ?? 8080), "127.0.0.1");
  console.log(`Listening at http://127.0.0.1:${server.address().port}`);
}

main();
