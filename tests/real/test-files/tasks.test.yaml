# For tasks.mjs, in either era's design.
timeout: 3s
tests:
  - name: a task comes to its result
    steps:
      - call: get_report
        with: {kind: plain}
        task: true
        expect: {text: 12 notes}

  - name: a task asks the user
    steps:
      - call: get_report
        with: {kind: asking}
        task: true
        answers: {elicit: accept, with: {title: Spring}}
        expect: {text: Spring}

  - name: a task fails
    steps:
      - call: get_report
        with: {kind: failing}
        task: true
        expect: {error: out of paper}

  - name: a task is cancelled
    steps:
      - call: get_report
        with: {kind: endless}
        task: true
        cancel-after: 300ms
