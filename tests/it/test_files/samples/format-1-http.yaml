# The keys of an HTTP server, as users have committed them. Add to this file, and change nothing in it.
server:
  url: http://127.0.0.1:${env:PORT}/mcp
  headers: {X-Api-Key: "${env:NOTES_PASS}"}
  start: '"${env:MCPTRIAGE}" serve --http ${env:PORT}'
  env: {MODE: test}
  cwd: .
tests:
  - name: echo
    steps:
      - {call: echo, with: {text: tide}, expect: {text: tide}}
