import { check } from "k6";
import http from "k6/http";

export const options = {
  vus: $VUS,
  duration: "$DURATION",
  thresholds: { http_req_failed: ["rate==0"], checks: ["rate==1"] },
};

const json = { headers: { "Content-Type": "application/json" } };
const isOk = { ok: (answer) => answer.status === 200 };

export default function () {
  const login = http.post("$URL/login", `{"user":"user-${__VU}"}`, json);
  check(login, isOk);
  const list = http.get("$URL/products", { headers: { Authorization: `Bearer ${login.json("token")}` } });
  check(list, isOk);
  check(http.get(`$URL/products/${list.json("items.0.id")}`), isOk);
}

export function handleSummary(data) {
  return { stdout: String(data.metrics.http_reqs.values.count) };
}
