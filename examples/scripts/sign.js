request.headers["X-Signature"] = crypto.hmac("sha256", vars.signingKey, `${request.method} ${request.path}\n${request.body}`);
