package redact_test

import (
	"fmt"
	"log"

	"github.com/memsweep/memsweep/redact"
)

func Example() {
	redactor, err := redact.New(redact.Config{Fields: []string{redact.Personal}})
	if err != nil {
		log.Fatal(err)
	}
	vault := redactor.NewVault(nil)

	masked, counts, err := vault.Mask([]byte(`[{"name": "山田 花子", "phone": "090-1111-2222", "room": "305"}]`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%v\n", masked, counts)

	arguments, restored, err := vault.Restore([]byte(`{"to": "[[PII:PHONE:1]]", "text": "[[PII:NAME:1]]様"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%d\n", arguments, restored)
	// Output:
	// [{"name": "[[PII:NAME:1]]", "phone": "[[PII:PHONE:1]]", "room": "305"}]
	// map[NAME:1 PHONE:1]
	// {"to": "090-1111-2222", "text": "山田 花子様"}
	// 2
}
