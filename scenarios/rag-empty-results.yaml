name: rag-empty-results
description: Searches in Pinecone and Qdrant find nothing.
experiments:
  - name: pinecone-query
    match: {host: '*.pinecone.io', path: '/query', method: POST}
    probability: 0.3
    fault:
      response_body: '{"results":[],"matches":[],"namespace":"","usage":{"readUnits":1}}'
  - name: pinecone-search
    match: {host: '*.pinecone.io', path: '/records/namespaces/*/search', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":{"hits":[]},"usage":{"read_units":1}}'
  - name: qdrant-cloud-query
    match: {host: '*.qdrant.io', path: '/collections/*/points/query', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":{"points":[]},"status":"ok","time":0.0004}'
  - name: qdrant-cloud-search
    match: {host: '*.qdrant.io', path: '/collections/*/points/search', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":[],"status":"ok","time":0.0004}'
  - name: qdrant-local-query
    match: {url: '*:6333', path: '/collections/*/points/query', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":{"points":[]},"status":"ok","time":0.0004}'
  - name: qdrant-local-search
    match: {url: '*:6333', path: '/collections/*/points/search', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":[],"status":"ok","time":0.0004}'
