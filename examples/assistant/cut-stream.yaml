# yaml-language-server: $schema=../../schema/scenario.schema.json
name: Cut stream
description: The first answer stops after a few words, with no error.
experiments:
  - match: {host: api.openai.com}
    when: {first: 1}
    fault: {stream_cutoff_tokens: 6, cut: clean}
