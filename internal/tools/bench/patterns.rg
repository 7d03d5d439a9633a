-{5}BEGIN (?:[A-Z0-9]+ )*PRIVATE KEY
gh(?:p|o|u|s|r)_[[:alnum:]]{36}
github_pat_\w{22}
(?:AKIA|ASIA)[[:upper:][:digit:]]{16}
xox(?:b|a|p|r|s)-[[:alnum:]-]{10}
eyJ[\w-]+\.[\w-]+\.[\w-]+
://[^ :@/]*:[^ @/]+@
sk-[\w-]{20}
k_(?:test|live)_[[:alnum:]]{16}
AIza[\w-]{35}
