version: 1
secrets:
  formats: core
  patterns: [{name: acme-key, regex: "acme_[a-z0-9]{32}", tier: write-path}]
  allow:
    - detector: url-credentials
      regex: "@localhost"
      reason: local default
  exceptTools: ["mcp:vault/*"]
servers:
  care: {command: [node, server.js], env: {PORT: 8080}}
  notes:
    url: "https://notes.example/mcp"
    headers: {Authorization: "Bearer ${NOTES_TOKEN}"}
data:
  redact:
    detectors: [email, phone]
    fields: ["@personal", 部屋]
    patterns: [{name: staff-no, regex: 'E\d{5}'}]
    agents: ["care-*"]
    tools: ["mcp:care/*", search]
    exceptTools: [ping]
    restoreTo:
      - message
      - {tool: "mcp:notes/send", kinds: [EMAIL], arguments: [to]}
