package report

// These types mirror the JSON form for reading. Totals are left out, since they are counted again.

type storedReport struct {
	SchemaVersion int `json:"schema_version"`
	Tool          struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"tool"`
	Summary struct {
		Complete bool `json:"complete"`
	} `json:"summary"`
	Settings struct {
		Inputs []string  `json:"inputs"`
		Config string    `json:"config"`
		PII    bool      `json:"pii"`
		FailOn Threshold `json:"fail_on"`
	} `json:"settings"`
	KeyID storedFingerprint `json:"key_id"`
	Shard *struct {
		Index int               `json:"index"`
		Count int               `json:"count"`
		Scan  storedFingerprint `json:"scan"`
	} `json:"shard"`
	Baseline *struct {
		Name      string `json:"name"`
		Size      uint32 `json:"size"`
		Unchecked uint32 `json:"unchecked"`
	} `json:"baseline"`
	Findings findingList      `json:"findings"`
	Gone     findingList      `json:"gone"`
	Coverage []storedCoverage `json:"coverage"`
	Notes    []struct {
		Source string `json:"source"`
		Text   string `json:"text"`
	} `json:"notes"`
	Detectors []struct {
		Name   string `json:"name"`
		Title  string `json:"title"`
		Revoke string `json:"revoke"`
	} `json:"detectors"`
}

type storedFinding struct {
	ID          storedFingerprint `json:"id"`
	Secret      storedFingerprint `json:"secret"`
	Source      string            `json:"source"`
	Table       string            `json:"table"`
	MemoryID    string            `json:"memory_id"`
	Scope       string            `json:"scope"`
	Field       string            `json:"field"`
	Line        int               `json:"line"`
	Column      int               `json:"column"`
	Detector    string            `json:"detector"`
	Tier        string            `json:"tier"`
	Sample      string            `json:"sample"`
	Invalidated bool              `json:"invalidated"`
	Example     bool              `json:"example"`
	Baselined   bool              `json:"baselined"`
	State       string            `json:"state"`
	Store       string            `json:"store"`
	Kind        string            `json:"kind"`
	Encoding    string            `json:"encoding"`
	TestMode    bool              `json:"test_mode"`
	ByDesign    bool              `json:"by_design"`
	UnstableKey bool              `json:"unstable_key"`
	IndexCopies uint16            `json:"index_copies"`
	Expires     string            `json:"expires"`
}

type storedCoverage struct {
	Source     string `json:"source"`
	Table      string `json:"table"`
	Rows       int64  `json:"rows"`
	Status     Status `json:"status"`
	Reason     string `json:"reason"`
	Store      string `json:"store"`
	Encrypted  int64  `json:"encrypted"`
	Allowed    int64  `json:"allowed"`
	Narrowed   bool   `json:"narrowed"`
	OtherShard bool   `json:"other_shard"`
}
