# Every key of the format, as users have committed it. Add to this file, and change nothing in it.
server:
  command: ${env:PUPPET}
  args: [puppet.json, 1, true]
  env: {MODE: "${env:UNSET:-plain}", LEVEL: 3}
  cwd: .
allow-write: echo
timeout: 20s
tests:
  - name: expectations
    steps:
      - &hello
        call: echo
        with: {text: '{"id": "n1", "sizes": [2.0, 3]}'}
        expect:
          text: [n1, 3]
          not-text: n2
          matches: ['"id": "n\d"']
          json: {/id: n1, /sizes: [2, 3], "": {sizes: [2, 3], id: n1}}
          result: {/content/0/type: text}
          error: false
          within: 1m
        save:
          id: /id
          kind: {result: /content/0/type}
          number: {matches: 'n(\d)'}
      - <<: *hello
        expect: {json: {/id: "${id}"}}
      - call: echo
        with:
          text: ${id} ${kind} ${number} $${id} $5
        expect: {matches: '^n1 text 1 \$\{id\} \$5$'}
      - read: note://${id}
        expect: {error: not found, error-code: -32601}
      - prompt: summary
        with: {year: 2026}
        expect: {error: true}
      - request: tools/list
        with: {}
        expect: {result: {/tools/0/name: echo}}
      - wait: 10ms

  - name: answers
    era: modern
    roots: [data, "file:///srv/data"]
    steps:
      - call: ask
        task: true
        answers:
          - {elicit: accept, asks: name, with: {name: Ada}}
          - elicit: decline
          - elicit: cancel
          - {sample: A title, with: {model: small}}

  - name: cancelling
    era: legacy
    skip: it needs a slow tool
    steps:
      - {call: echo, cancel-after: 1.5s}

  - name: progress
    steps:
      - {call: echo, with: {text: a}, expect: {progress: false}}
