package stores

import "github.com/memsweep/memsweep/sources"

const (
	noTool   = "no tool changes this table; a database administrator must edit or delete the row"
	byDesign = "this place is meant to hold credentials; restrict who can read it"

	referenceEntity = "no tool renames or deletes an entity; delete the row as service_role"
	memoryService   = "call its delete tool with this content_hash; the text stays until deleted rows are purged"
	langGraphThread = "delete the thread that is the scope with the checkpointer's delete_thread"
	chromaRecord    = "call delete or update with this id on the collection that is the scope"
	mem0Memory      = "call delete or update with this id; either writes the old text to history.db"
	langChainText   = "call the vector store's delete with this id"
	claudeCodeLine  = "delete the line, or its file, while no session writes to it"
	memoryServer    = "its delete tools must be sent the secret itself, so edit the file while the server is stopped"
	claudeMemRow    = "delete the row with this id while claude-mem's worker is stopped"
	markdownIndex   = "edit the Markdown file that is the id; the database only indexes it"
)

// chromaLookups lead from an internal row number to the record's id and its collection's name.
var chromaLookups = []sources.Lookup{
	{Via: "id", Table: "embeddings", Key: "id", Value: "embedding_id"},
	{Via: "id", Table: "embeddings", Key: "id", Value: "segment_id"},
	{Via: "embeddings.segment_id", Table: "segments", Key: "id", Value: "collection"},
	{Via: "segments.collection", Table: "collections", Key: "id", Value: "name"},
}

var (
	byID          = []string{"id"}
	byScope       = []string{"scope"}
	byThread      = []string{"thread_id"}
	byProject     = []string{"project"}
	invalidatedAt = []test{{value: "invalidated_at"}}
	deletedAt     = []test{{value: "deleted_at"}}
	isDeleted     = []test{{value: "is_deleted"}}
	// LangGraph names the cipher after a plus sign, as in msgpack+aes.
	withCipher     = test{"type", "*+*"}
	mem0Scope      = []string{"payload.user_id", "payload.agent_id", "payload.run_id"}
	mem0Lemmas     = []string{"payload.text_lemmatized"}
	langChainScope = []string{"langchain_pg_collection.name", "collection_id"}
	entityKeys     = []string{"normalized_name", "match_key"}
	tsvectorColumn = []string{"fts"}
)

// layouts are tried in order. A store's first entry gives the remedy where a name does not tell which fitted.
var layouts = []layout{
	{store: Reference, anyName: true, has: []string{"id", "content", "scope", "invalidated_at"},
		id: byID, scope: byScope, kind: "kind", invalidated: invalidatedAt, derived: tsvectorColumn},

	{store: "mcp-memory-service", table: "memories", has: []string{"content_hash", "content", "tags"},
		id: []string{"content_hash"}, invalidated: deletedAt, remedy: memoryService},
	{store: "mcp-memory-service", table: "memories", has: []string{"content_hash", "content", "deleted_at"},
		id: []string{"content_hash"}, invalidated: deletedAt, remedy: memoryService},

	{store: Reference, table: "memories", has: []string{"id", "content"},
		id: byID, scope: byScope, kind: "kind", invalidated: invalidatedAt, derived: tsvectorColumn},
	{store: Reference, table: "entities", has: []string{"id", "name", "scope"},
		id: byID, scope: byScope, derived: entityKeys, remedy: referenceEntity},
	{store: Reference, table: "entities", has: []string{"id", "name", "normalized_name"},
		id: byID, derived: entityKeys, remedy: referenceEntity},
	{store: Reference, table: "memory_review_queue", has: []string{"id", "rationale"},
		id: byID, history: true, remedy: noTool},
	{store: Reference, table: "audit_log", has: []string{"id", "command", "payload"},
		id: byID, history: true, remedy: "no tool or application role can change the audit log; only the table's owner can"},
	{store: Reference, table: "usage_events", has: []string{"id", "occurred_at", "metadata"},
		history: true, remedy: noTool},
	{store: Reference, table: "rule_candidates", has: []string{"id", "memory_id", "rule_text"},
		id: byID, invalidated: []test{{value: "revoked_at"}},
		remedy: "a rule outlives its memory; revoke it on the dashboard's /rules page"},
	{store: Reference, table: "reflection_candidates", has: []string{"id", "judge_rationale"},
		id: byID, history: true, remedy: noTool},
	{store: Reference, table: "portability_candidates", has: []string{"id", "judge_rationale"},
		id: byID, history: true, remedy: noTool},
	{store: Reference, table: "cards", has: []string{"id", "title", "body", "archived_at"},
		id: byID, scope: byScope, invalidated: []test{{value: "archived_at"}}, remedy: "edit the card; archiving keeps its text"},
	{store: Reference, table: "card_events", has: []string{"id", "note_text"},
		id: byID, scope: byScope, history: true, remedy: noTool},
	{store: Reference, table: "oauth_codes", has: []string{"code", "access_token", "refresh_token"},
		credentials: []cells{{column: "code"}, {column: "access_token"}, {column: "refresh_token"}}, remedy: byDesign},

	{store: "mem0", table: "mem0", has: []string{"id", "payload"},
		id: byID, scope: mem0Scope, derived: mem0Lemmas, remedy: mem0Memory},
	{store: "mem0", anyName: true, has: []string{"id", "vector", "payload"},
		id: byID, scope: mem0Scope, derived: mem0Lemmas, remedy: mem0Memory},
	{store: "mem0", table: "history", anyName: true, has: []string{"memory_id", "old_memory", "new_memory", "event"},
		id: []string{"memory_id"}, history: true, remedy: "no call clears one memory's history; delete its rows from history.db"},
	{store: "mem0", table: "messages", has: []string{"id", "session_scope", "role", "content"},
		id: byID, scope: []string{"session_scope"}, history: true, remedy: noTool},

	{store: "langgraph", table: "store", has: []string{"prefix", "key", "value"},
		id: []string{"prefix", "key"}, scope: []string{"prefix"},
		remedy: "call the store's delete or put with this namespace and key"},
	{store: "langgraph", table: "checkpoints", has: []string{"thread_id", "checkpoint_id", "checkpoint"},
		scope: byThread, history: true, encrypted: []cells{{"checkpoint", withCipher}}, remedy: langGraphThread},
	{store: "langgraph", table: "checkpoint_blobs", has: []string{"thread_id", "channel", "blob"},
		scope: byThread, history: true, encrypted: []cells{{"blob", withCipher}}, remedy: langGraphThread},
	{store: "langgraph", table: "checkpoint_writes", has: []string{"thread_id", "task_id", "blob"},
		scope: byThread, history: true, encrypted: []cells{{"blob", withCipher}}, remedy: langGraphThread},
	{store: "langgraph", table: "writes", has: []string{"thread_id", "task_id", "value"},
		scope: byThread, history: true, encrypted: []cells{{"value", withCipher}}, remedy: langGraphThread},

	// The older layout keeps the caller's id beside a key of its own.
	{store: "langchain", anyName: true, has: []string{"custom_id", "document", "cmetadata"},
		id: []string{"custom_id"}, scope: langChainScope, lookups: langChainCollection, remedy: langChainText},
	{store: "langchain", anyName: true, has: []string{"document", "cmetadata"},
		id: byID, scope: langChainScope, lookups: langChainCollection, remedy: langChainText},
	{store: "langchain", table: "langchain_pg_collection", has: []string{"uuid", "name", "cmetadata"},
		id: []string{"name"}, scope: []string{"name"}, remedy: "create the collection again with clean metadata"},

	{store: "letta", table: "block", has: []string{"id", "value", "is_deleted"},
		id: byID, scope: []string{"organization_id"}, invalidated: isDeleted,
		remedy: "update the block with this id through Letta's API; earlier values stay in block_history"},
	{store: "letta", table: "block_history", has: []string{"block_id", "sequence_number", "value"},
		id: []string{"block_id"}, scope: []string{"organization_id"}, history: true, remedy: noTool},
	{store: "letta", table: "archival_passages", has: []string{"id", "text", "is_deleted"},
		id: byID, scope: []string{"archive_id", "organization_id"}, invalidated: isDeleted,
		remedy: "delete the passage with this id through Letta's API"},
	{store: "letta", table: "source_passages", has: []string{"id", "text", "is_deleted"},
		id: byID, scope: []string{"source_id", "organization_id"}, invalidated: isDeleted,
		remedy: "remove the file from its source through Letta's API, and upload a clean one"},
	{store: "letta", table: "messages", has: []string{"id", "tool_calls", "is_deleted"},
		id: byID, scope: []string{"agent_id"}, invalidated: isDeleted,
		remedy: "reset the messages of the agent that is the scope through Letta's API"},
	{store: "letta", table: "sandbox_environment_variables", has: []string{"id", "key", "value"},
		id: byID, scope: []string{"sandbox_config_id"}, invalidated: isDeleted, pair: pair{"key", "value"},
		credentials: []cells{{column: "value"}}, encrypted: []cells{{column: "value_enc"}}, remedy: byDesign},
	{store: "letta", table: "agent_environment_variables", has: []string{"id", "key", "value"},
		id: byID, scope: []string{"agent_id"}, invalidated: isDeleted, pair: pair{"key", "value"},
		credentials: []cells{{column: "value"}}, encrypted: []cells{{column: "value_enc"}}, remedy: byDesign},
	{store: "letta", table: "providers", has: []string{"id", "api_key", "organization_id", "is_deleted"},
		id: byID, scope: []string{"organization_id"}, invalidated: isDeleted,
		credentials: []cells{{column: "api_key"}, {column: "access_key"}, {column: "api_key_enc"}, {column: "access_key_enc"}},
		encrypted:   []cells{{column: "api_key_enc"}, {column: "access_key_enc"}}, remedy: byDesign},

	{store: "chroma", table: "embedding_metadata", has: []string{"id", "key", "string_value"},
		id: []string{"embeddings.embedding_id"}, scope: []string{"collections.name"}, lookups: chromaLookups,
		kind: "key", pair: pair{"key", "string_value"}, index: "embedding_fulltext_search", remedy: chromaRecord},
	{store: "chroma", table: "embedding_fulltext_search_content", has: []string{"id"},
		id: []string{"embeddings.embedding_id"}, scope: []string{"collections.name"}, lookups: chromaLookups,
		remedy: "no call reaches an index entry whose record is gone; delete it from embedding_fulltext_search by rowid"},
	{store: "chroma", table: "embeddings_queue", has: []string{"seq_id", "id", "operation", "metadata"},
		id: byID, scope: []string{"topic"}, history: true,
		remedy: "deleting a record leaves its text in this log; vacuum the database with Chroma's own command, and scan again"},

	{store: "open-webui", table: "memory", has: []string{"id", "user_id", "content"},
		id: byID, scope: []string{"user_id"},
		remedy: "delete the memory with this id through Open WebUI, which also removes its vector copy"},
	{store: "open-webui", table: "chat", has: []string{"id", "title", "chat"},
		id: byID, scope: []string{"user_id"}, remedy: "delete the chat with this id, and its shared link if it has one"},
	{store: "open-webui", table: "chat_message", has: []string{"id", "chat_id", "user_id", "content"},
		id: []string{"chat_id"}, scope: []string{"user_id"}, remedy: "delete the chat with this id"},

	{store: "claude-mem", table: "observations", has: []string{"id", "narrative"},
		id: byID, scope: byProject, remedy: claudeMemRow},
	{store: "claude-mem", table: "session_summaries", has: []string{"id", "investigated", "learned"},
		id: byID, scope: byProject, remedy: claudeMemRow},
	{store: "claude-mem", table: "sdk_sessions", has: []string{"id", "user_prompt"},
		id: byID, scope: byProject, history: true, remedy: claudeMemRow},
	{store: "claude-mem", table: "user_prompts", has: []string{"id", "prompt_text"},
		id: byID, scope: []string{"sdk_sessions.project"}, lookups: claudeMemProject, history: true, remedy: claudeMemRow},
	{store: "claude-mem", table: "pending_messages", has: []string{"id", "tool_input", "tool_response"},
		id: byID, scope: []string{"sdk_sessions.project"}, lookups: claudeMemProject, history: true, remedy: claudeMemRow},
	{store: "claude-mem", table: "tool_uses", has: []string{"id", "tool_input", "tool_response"},
		id: byID, scope: byProject, history: true, remedy: claudeMemRow},

	{store: "cursor", table: "cursorDiskKV", has: []string{"key", "value"},
		id: []string{"key"}, scope: []string{"key:bubbleId", "key:composerData", "key:checkpointId"},
		remedy: "delete the chat that is the scope in Cursor"},
	{store: "cursor", table: "ItemTable", has: []string{"key", "value"},
		id: []string{"key"}, credentials: []cells{{"value", test{"key", "cursorAuth/*"}}},
		encrypted: []cells{{"value", test{"key", "secret://*"}}},
		remedy:    "delete the row with this key while the editor is closed"},

	{store: "basic-memory", table: "entity", has: []string{"id", "title", "file_path", "entity_metadata"},
		id: []string{"file_path"}, scope: []string{"project_id"}, index: "search_index", remedy: markdownIndex},
	{store: "basic-memory", table: "note_content", has: []string{"entity_id", "markdown_content"},
		id: []string{"entity.file_path"}, scope: []string{"entity.project_id"}, lookups: basicMemoryNote,
		index: "search_index", remedy: markdownIndex},
	{store: "basic-memory", table: "observation", has: []string{"entity_id", "content", "context"},
		id: []string{"entity.file_path"}, scope: []string{"entity.project_id"}, lookups: basicMemoryNote,
		index: "search_index", remedy: markdownIndex},
	{store: "basic-memory", table: "relation", has: []string{"from_id", "to_name", "context"},
		id: []string{"entity.file_path"}, scope: []string{"entity.project_id"},
		lookups: []sources.Lookup{
			{Via: "from_id", Table: "entity", Key: "id", Value: "file_path"},
			{Via: "from_id", Table: "entity", Key: "id", Value: "project_id"},
		},
		index: "search_index", remedy: markdownIndex},
	{store: "basic-memory", table: "search_index", anyName: true, has: []string{"content_stems", "content_snippet", "file_path"},
		id: []string{"file_path"}, scope: []string{"project_id"}, derived: []string{"content_stems"}, remedy: markdownIndex},

	{store: "openclaw", table: "memory_index_chunks", has: []string{"path", "start_line", "text"},
		id: []string{"path"}, remedy: markdownIndex},
	{store: "openclaw", table: "transcript_events", has: []string{"session_id", "seq", "event_json"},
		scope: []string{"session_id"}, history: true, remedy: "delete the session that is the scope; its transcript then moves to the archives"},
	{store: "openclaw", table: "session_transcript_archives", has: []string{"session_id", "archive_blob"},
		scope: []string{"session_id"}, history: true, remedy: noTool},
	{store: "openclaw", table: "auth_profile_store", has: []string{"store_json"},
		credentials: []cells{{column: "store_json"}}, remedy: byDesign},

	{store: "mcp-memory-server", anyName: true, filesOnly: true, has: []string{"name", "entityType", "observations"},
		id: []string{"name"}, remedy: memoryServer},
	{store: "mcp-memory-server", anyName: true, filesOnly: true, has: []string{"from", "to", "relationType"},
		id: []string{"from", "to", "relationType"}, remedy: memoryServer},

	{store: "claude-code", anyName: true, filesOnly: true, has: []string{"type", "uuid", "parentUuid"},
		id: []string{"uuid"}, scope: []string{"sessionId"}, history: true, remedy: claudeCodeLine},
	{store: "claude-code", anyName: true, filesOnly: true, has: []string{"type", "uuid", "sessionId", "message"},
		id: []string{"uuid"}, scope: []string{"sessionId"}, history: true, remedy: claudeCodeLine},
	{store: "claude-code", anyName: true, filesOnly: true, has: []string{"display", "pastedContents"},
		scope: []string{"sessionId"}, history: true, remedy: claudeCodeLine},
	{store: "claude-code", anyName: true, filesOnly: true, has: []string{"type", "summary", "leafUuid"},
		id: []string{"leafUuid"}, history: true, remedy: claudeCodeLine},

	// An export may leave out the members that are null.
	{store: Reference, anyName: true, filesOnly: true, has: []string{"id", "content", "scope"},
		id: byID, scope: byScope, kind: "kind", derived: tsvectorColumn},

	// These names say what a table is, but not whose.
	{table: "memories", id: byID, scope: byScope, invalidated: invalidatedAt},
	{table: "audit_log", id: byID, scope: byScope, history: true, remedy: noTool},
	{table: "entities", id: byID, scope: byScope, remedy: noTool},
	{anyName: true, filesOnly: true, has: []string{"id"}, id: byID, scope: byScope, invalidated: invalidatedAt},
	// Many logs have these members, but a rollout has no id beside them.
	{store: "codex", anyName: true, filesOnly: true, has: []string{"timestamp", "type", "payload"},
		id: []string{"timestamp"}, history: true, remedy: "delete the session's rollout file"},
	{anyName: true, filesOnly: true, id: []string{"memory_id"}, scope: byScope, invalidated: invalidatedAt},
	{anyName: true},
}

var claudeMemProject = []sources.Lookup{
	{Via: "content_session_id", Table: "sdk_sessions", Key: "content_session_id", Value: "project"},
}

var basicMemoryNote = []sources.Lookup{
	{Via: "entity_id", Table: "entity", Key: "id", Value: "file_path"},
	{Via: "entity_id", Table: "entity", Key: "id", Value: "project_id"},
}

var langChainCollection = []sources.Lookup{
	{Via: "collection_id", Table: "langchain_pg_collection", Key: "uuid", Value: "name"},
}
