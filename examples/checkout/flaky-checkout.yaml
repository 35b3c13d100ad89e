# yaml-language-server: $schema=../../schema/scenario.schema.json
name: Flaky checkout
description: The shop is busy at first, and then loses the answer to an order that it has taken.
experiments:
  - name: busy
    match: {path: /orders, method: POST}
    when: {nth: 1}
    fault:
      http_status: 503
      response_headers: {Retry-After: 1}
  - name: answer lost
    match: {path: /orders, method: POST}
    when: {nth: 2}
    fault: {reset: true, after_origin: true}
