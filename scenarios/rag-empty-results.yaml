name: rag-empty-results
description: Searches in Pinecone and Qdrant find nothing.
experiments:
  - name: pinecone-query
    match: {url: '*.pinecone.io/query', method: POST}
    probability: 0.3
    fault:
      response_body: '{"results":[],"matches":[],"namespace":"","usage":{"readUnits":1}}'
  - name: pinecone-search
    match: {url: '*.pinecone.io/records/namespaces/*/search', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":{"hits":[]},"usage":{"read_units":1}}'
  - name: qdrant-cloud-query
    match: {url: '*.qdrant.io/collections/*/points/query', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":{"points":[]},"status":"ok","time":0.0004}'
  - name: qdrant-cloud-search
    match: {url: '*.qdrant.io/collections/*/points/search', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":[],"status":"ok","time":0.0004}'
  - name: qdrant-local-query
    match: {url: '*:6333/collections/*/points/query', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":{"points":[]},"status":"ok","time":0.0004}'
  - name: qdrant-local-search
    match: {url: '*:6333/collections/*/points/search', method: POST}
    probability: 0.3
    fault:
      response_body: '{"result":[],"status":"ok","time":0.0004}'
