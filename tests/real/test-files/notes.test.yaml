# One file for the servers on each SDK. test-files.sh names the server, and the fault to plant in it.
allow-write: [add_note, delete_note, unlock_attic]
timeout: 20s
tests:
  - name: each call gets its own note
    steps:
      - call: add_note
        with: {text: Trim the lamp}
        save: {first: /id}
      - call: add_note
        with: {text: Wind the clock}
        save: {second: /id}
      - call: find_note
        with: {id: "${first}"}
        expect: {text: Trim the lamp, not-text: clock}
      - call: find_note
        with: {id: "${second}"}
        expect: {text: Wind the clock}

  - name: a note is a resource
    steps:
      - call: add_note
        with: {text: Oil the hinges}
        save: {id: /id}
      - read: note://${id}
        expect: {text: Oil the hinges, result: {/contents/0/mimeType: text/plain}}
      - read: note://none
        expect: {error: true}

  - name: the prompt has its topic
    steps:
      - prompt: summary
        with: {topic: tides}
        expect: {matches: "^Sum up .* on tides"}

  - name: deleting needs the user's consent
    steps:
      - call: add_note
        with: {text: Paint the rail}
        save: {id: /id}
      - call: delete_note
        with: {id: "${id}"}
        answers: {elicit: accept, asks: "${id}", with: {sure: false}}
        expect: {text: kept}
      - call: delete_note
        with: {id: "${id}"}
        answers: {elicit: accept, with: {sure: true}}
        expect: {text: deleted}
      - call: find_note
        with: {id: "${id}"}
        expect: {error: no such note}

  - name: the model suggests a title
    steps:
      - call: get_title
        with: {text: The lamp needs oil}
        answers: {sample: Lamp care, asks: The lamp needs oil}
        expect: {text: Lamp care}

  - name: the server sees the roots
    roots: [file:///srv/lighthouse]
    steps:
      - call: list_folders
        expect: {text: /srv/lighthouse}

  - name: a cancelled search stops
    steps:
      - call: slow_search
        cancel-after: 500ms
      - wait: 300ms
      - call: count_searches
        expect: {text: 0 running}

  - name: the server outlives a pause
    steps:
      - call: count_searches
      - wait: 1500ms
      - call: count_searches

  - name: indexing reports its progress
    steps:
      - call: get_index
        expect: {progress: true}

  - name: the attic appears once it is unlocked
    steps:
      - call: unlock_attic
      - request: tools/list
      - call: list_attic
        expect: {text: no old notes}
