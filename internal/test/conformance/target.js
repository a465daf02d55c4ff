// The server under test. Its token must be an owner's, since the checks apply a factory.

/** @param {string} name */
function required(name) {
  const value = process.env[name];
  if (!value) {
    throw new Error(`${name} is not set; give ANDON_SERVER a server's base URL and ANDON_TOKEN its owner token`);
  }
  return value;
}

export const url = new URL("/graphql", required("ANDON_SERVER")).href;
export const authorization = `Bearer ${required("ANDON_TOKEN")}`;
