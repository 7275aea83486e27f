import http from "k6/http";

export const options = { vus: $VUS, duration: "$DURATION", thresholds: { http_req_failed: ["rate==0"] } };

export default function () {
  http.get("$URL/ping");
}

export function handleSummary(data) {
  return { stdout: String(data.metrics.http_reqs.values.count) };
}
