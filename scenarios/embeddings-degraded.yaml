name: embeddings-degraded
description: Embedding calls get 429s, 503s and vectors of zeros.
experiments:
  - name: degraded
    failure: [rate-limited, unavailable, zero-embeddings]
    probability: 0.3
