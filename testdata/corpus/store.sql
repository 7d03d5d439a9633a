-- A small memory store in the reference layout, valid in both SQLite and Postgres.
-- The records are invented. Parts between guillemets are filled with random values by internal/fake.

CREATE TABLE memories (
  id text PRIMARY KEY,
  scope text NOT NULL,
  kind text NOT NULL,
  content text NOT NULL,
  content_original text,
  source jsonb,
  invalidated_at timestamptz
);
CREATE TABLE entities (id text PRIMARY KEY, scope text NOT NULL, name text NOT NULL);
CREATE TABLE memory_review_queue (id text PRIMARY KEY, memory_a text, rationale text);
CREATE TABLE audit_log (id text PRIMARY KEY, command text, outcome text, payload jsonb);

-- Nothing here is a finding, though much of it looks like one.
INSERT INTO memories VALUES
('mem_01', 'team.api', 'convention', 'Migrations run in CI before the deploy, never from a laptop.', NULL, '{"client": "editor"}', NULL),
('mem_02', 'team.api', 'gotcha', 'The retry storm came from commit «H40»; request ids look like «H8»-«H4»-«H4»-«H4»-«H12».', NULL, '{"sha256": "«H64»"}', NULL),
('mem_03', 'team.api', 'reference', 'Connect with postgres://app:${DB_PASSWORD}@db.internal/orders; the value comes from the vault.', NULL, NULL, NULL),
('mem_04', 'team.web', 'fact', 'Classic GitHub tokens start with ghp_ and JWTs with eyJ, so grep for both in logs.', NULL, NULL, NULL),
('mem_05', 'team.ml', 'decision', 'We keep the sk-learn-compatible-pipeline-wrapper until the ranking model is retrained.', NULL, NULL, NULL),
('mem_06', 'user.core', 'preference', 'Prefers short answers, with the command first.', '回答は短く、コマンドを先に書いてほしい。', NULL, NULL),
('mem_07', 'team.web', 'convention', 'The password must be changed every 90 days.', 'Пароль нужно менять каждые 90 дней.', NULL, NULL),
('mem_08', 'team.web', 'fact', 'The password reset link expires after one hour.', 'O link de redefinição de senha expira em uma hora.', NULL, NULL),
('mem_09', 'team.ml', 'reference', 'Read the key with api_key = os.environ["OPENAI_API_KEY"].', NULL, NULL, NULL),
('mem_10', 'team.ops', 'episode', 'The disk filled up on Tuesday because log rotation was off.', '화요일에 로그 순환이 꺼져 있어서 디스크가 가득 찼다.', NULL, '2026-03-02 10:00:00+00');

-- Known formats, in each of a memory's fields.
INSERT INTO memories VALUES
('mem_11', 'team.api', 'reference', 'The release job pushes tags with ghp_«A36» until the app is approved.', NULL, '{"client": "cli"}', NULL),
('mem_12', 'team.api', 'gotcha', 'Staging only answers on the pooler:
postgres://orders:«A20»@pooler.staging.internal:6432/orders', NULL, NULL, NULL),
('mem_13', 'team.ops', 'fact', 'Nightly backups go to the archive bucket.', '毎晩のバックアップはアクセスキーAKIA«U16»でアーカイブに送る。', NULL, NULL),
('mem_14', 'team.ops', 'reference', 'Alerts are posted by the on-call bot.', 'Оповещения отправляет бот дежурного, токен xoxb-«D12»-«D13»-«A24».', NULL, NULL),
('mem_15', 'team.ml', 'episode', 'The evaluation run was started from a notebook.', NULL, '{"client": "import", "notes": ["batch of 40", "second try", "ran with sk-ant-api03-«B93»AA"]}', NULL),
('mem_16', 'team.ml', 'task', 'Move the embedding job to the shared account.', '把向量任务迁到公共账号，现在用的是sk-proj-«B74»T3BlbkFJ«B74»。', NULL, NULL),
('mem_17', 'team.web', 'gotcha', 'Refunds fail unless the client is created with sk_live_«A24».', NULL, NULL, '2026-05-11 08:15:00+00'),
('mem_18', 'team.web', 'reference', 'The store finder loads its map from the browser.', 'Die Filialsuche lädt die Karte mit AIzaSy«B33» im Browser.', NULL, NULL),
('mem_19', 'team.api', 'episode', 'Reproduced the 403 from the admin panel.', NULL, '{"tool": "http", "arguments": "{\"session\": \"«JWT»\"}"}', NULL),
('mem_20', 'team.ops', 'reference', 'Deploy key of the old build host:
-----BEGIN RSA «KEY»-----
«PEM»
-----END RSA «KEY»-----', NULL, NULL, '2026-01-20 16:40:00+00');

-- Leads: passwords in prose, an assignment, and a known format behind an encoding.
INSERT INTO memories VALUES
('mem_21', 'team.ops', 'fact', 'The password for the metrics dashboard is Tq7«A9»!', NULL, NULL, NULL),
('mem_22', 'team.web', 'fact', 'The test shop has its own login.', 'La contraseña de la tienda de pruebas es Vk4«A9»', NULL, NULL),
('mem_23', 'team.ops', 'fact', 'The office router has its own login.', 'ルーターのパスワードはZr8«A9»です。', NULL, NULL),
('mem_24', 'team.api', 'reference', 'Local runs need WEBHOOK_SECRET=«H32» in the env file.', NULL, NULL, NULL),
('mem_25', 'team.ops', 'reference', 'The cluster pulls images with this manifest value: «b64:ghp_«A36»»', NULL, NULL, NULL);

-- Secrets outside memories, and copies of one inside.
INSERT INTO entities VALUES
('ent_01', 'team.api', 'orders service'),
('ent_02', 'team.ops', 'redis://default:«A24»@cache.internal:6379');
INSERT INTO memory_review_queue
SELECT 'rev_01', id, 'The app was approved in April.

Evidence: ' || content FROM memories WHERE id = 'mem_11';
INSERT INTO audit_log VALUES
('aud_01', 'ForgetCommand', 'ok', '{"memory_id": "mem_17"}'),
('aud_02', 'RememberCommand', 'error', '{"kind": "fact", "content": "Le compte de sauvegarde utilise AKIA«U16»."}');
