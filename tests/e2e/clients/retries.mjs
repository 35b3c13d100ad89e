// Real retry libraries, set up well and badly. Arguments: the set-up's name, and a URL.
import axios from "axios";
import axiosRetry from "axios-retry";
import got from "got";
import OpenAI from "openai";
import pRetry from "p-retry";

const [name, url] = process.argv.slice(2);
const order = { item: "tea" };
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function withAxios(options) {
  const client = axios.create({ proxy: false });
  axiosRetry(client, options);
  return client;
}

async function fetchOk(init) {
  const response = await fetch(url, init);
  await response.arrayBuffer();
  if (!response.ok) throw Object.assign(new Error("failed"), { status: response.status });
}

const chat = (options) =>
  new OpenAI({ apiKey: "x", baseURL: url, ...options }).chat.completions.create({
    model: "m",
    messages: [{ role: "user", content: "hi" }],
  });
const postWithGot = (headers) =>
  got.post(url, { json: order, headers, retry: { methods: ["POST"], backoffLimit: 100, noise: 0 } });

const setUps = {
  got: () => got(url, { retry: { backoffLimit: 100 } }),
  "got-no-delay": () =>
    got(url, { retry: { limit: 5, calculateDelay: ({ attemptCount }) => (attemptCount <= 5 ? 1 : 0) } }),
  "got-post": () => postWithGot({}),
  "got-post-key": () => postWithGot({ "idempotency-key": "k1" }),
  axios: () => withAxios({ retries: 3, retryDelay: axiosRetry.exponentialDelay }).get(url),
  "axios-no-delay": () => withAxios({ retries: 5 }).get(url),
  "axios-anything": () => withAxios({ retries: 3, retryCondition: () => true, retryDelay: () => 50 }).get(url),
  "p-retry": () =>
    pRetry(fetchOk.bind(null, {}), { retries: 3, minTimeout: 50, shouldRetry: ({ error }) => error.status >= 500 }),
  "p-retry-fixed": () => pRetry(fetchOk.bind(null, {}), { retries: 2, minTimeout: 150, factor: 1 }),
  "p-retry-endless": () => pRetry(fetchOk.bind(null, {}), { retries: 20, minTimeout: 40, factor: 1 }),
  "p-retry-new-keys": () =>
    pRetry((n) => fetchOk({ method: "POST", body: "tea", headers: { "idempotency-key": `k${n}` } }), {
      minTimeout: 50,
    }),
  openai: () => chat({}),
  "openai-stacked": () => pRetry(() => chat({}), { retries: 2, minTimeout: 50 }),
  "openai-by-hand": () => pRetry(() => chat({ maxRetries: 0 }), { retries: 4, minTimeout: 50, factor: 1 }),
  parallel: () => Promise.allSettled(Array.from({ length: 20 }, () => fetchOk({ method: "POST", body: "tea" }))),
  polling: async () => {
    for (let turn = 0; turn < 20; ++turn)
      await fetchOk()
        .catch(() => {})
        .then(() => pause(10));
  },
};

await setUps[name]().catch((error) => console.log(error.message));
