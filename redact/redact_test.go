package redact

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/memsweep/memsweep/internal/jsonwalk"
)

func newRedactor(t testing.TB, config Config) *Redactor {
	t.Helper()
	r, err := New(config)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func personal(t testing.TB) *Redactor { return newRedactor(t, Config{Fields: []string{Personal}}) }

// fataler is a test of package testing or of rapid.
type fataler interface {
	Fatal(...any)
	Fatalf(string, ...any)
}

func mask(t fataler, v *Vault, text string) string {
	out, _, err := v.Mask([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return string(out)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestMarkedTexts(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/texts.txtar")
	if err != nil {
		t.Fatal(err)
	}
	r, anyPlaceholder := personal(t), regexp.MustCompile(`\[\[PII:\w+:\d+\]\]`)
	for _, file := range archive.Files {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			t.Run(file.Name, func(t *testing.T) {
				marked := strings.ReplaceAll(string(file.Data), "\n", lineEnd)
				text := regexp.MustCompile(`[⟦⟧⟪⟫]`).ReplaceAllString(marked, "")
				want := regexp.MustCompile(`⟪.*?⟫`).ReplaceAllString(regexp.MustCompile(`⟦.*?⟧`).ReplaceAllString(marked, "█"), `"█"`)
				expect(t, anyPlaceholder.ReplaceAllString(mask(t, r.NewVault(nil), text), "█"), want)

				// An MCP text block holds the same text in a JSON string.
				wrapped, _ := json.Marshal([]string{text})
				var unwrapped []string
				if err := json.Unmarshal([]byte(mask(t, r.NewVault(nil), string(wrapped))), &unwrapped); err != nil {
					t.Fatal(err)
				}
				expect(t, anyPlaceholder.ReplaceAllString(unwrapped[0], "█"), want)
			})
		}
	}
}

func TestLabelledCases(t *testing.T) {
	var data []byte
	// The labels are model-labelled, and the people and numbers invented.
	for _, name := range []string{"testdata/pii.jsonl", "testdata/forms.jsonl"} {
		cases, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		data = append(data, cases...)
	}
	r := personal(t)
	for line := range bytes.Lines(data) {
		var c struct {
			Kind, Text   string
			Masked, Kept []string
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		out := mask(t, r.NewVault(nil), c.Text)
		for _, value := range c.Masked {
			if strings.Contains(out, value) {
				t.Errorf("%s: %q is still in %s", c.Kind, value, out)
			}
		}
		for _, value := range c.Kept {
			if !strings.Contains(out, value) {
				t.Errorf("%s: %q is gone from %s", c.Kind, value, out)
			}
		}
	}
}

func TestPersonalKeys(t *testing.T) {
	const covered = `name,Name,names,full_name,fullname,firstName,FIRSTNAME,First Name,last-name,given_name,middle_name,middleInitial,displayName,surname,` +
		`guardian_name,emergencyContactName,customer.name,username,name_kana,name2,Name of patient,Name (as on passport),ｎａｍｅ,` +
		`address,addresses,billing_address,addressLine1,Address 2,street,streetAddress,zip,postal_code,Post Code,zipCode,` +
		`birth_date,birth_dt,birthdate,dateOfBirth,Date of Birth,DOB,D.O.B.,birthday,patient_dob,` +
		`phone,phoneNumber,phone_numbers,Phone No.,home_phone,mobile,tel,TEL,telephone,cell_phone,fax,email,e-mail,E-Mail Address,EMail,work_email,emails,mail,` +
		`氏名,名前,お名前,姓,名,フリガナ,ふりがな,ﾌﾘｶﾞﾅ,住所,現住所,住所1,生年月日,電話番号,携帯電話番号,郵便番号,メールアドレス,担当者名,顧客名,氏　名,` +
		`nome,nome_completo,Nome da Mãe,nomeCliente,sobrenome,endereco,endereço,ENDEREÇO,data_nascimento,Data de Nascimento,dt_nasc,telefone,celular,CEP`
	const spared = `file_name,fileName,filename,table_name,hostname,host_name,column_name,product_name,bucketName,rename,namespace,name_id,` +
		`ip_address,ipAddress,IPAddress,ipv4_address,mac_address,remote_addr,email_verified,email_subject,phone_type,is_mobile,hotel,zip_file,` +
		`id,room,title,status,number,date,code,city,ファイル名,商品名,会社名,件名,部屋,区分,電話区分,IPアドレス,nome_arquivo,nome_do_produto,endereco_ip,`
	for want, keys := range map[bool]string{true: covered, false: spared} {
		for key := range strings.SplitSeq(keys, ",") {
			if isPersonal(key) != want {
				t.Errorf("isPersonal(%q) should be %v", key, want)
			}
		}
	}
}

func TestKindsAndCounts(t *testing.T) {
	v := newRedactor(t, Config{
		Detectors: []string{"ip"},
		Fields:    []string{" Endere?o ", "氏名", "*_ID", "*@*"},
		Patterns:  []Pattern{{Name: "staff-no", Regex: `^E\d{5}$`}},
	}).NewVault(nil)
	out, counts, err := v.Mask([]byte(`{"endereço":"Rua A","氏名":"林","tax_id":7,"a@b.co":"x","by":["E12345","E12345","xE12345x"],"at":"10.0.0.1 090-1111-2222"}`))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, string(out), `{"endereço":"[[PII:ENDERECO:1]]","氏名":"[[PII:FIELD:1]]","tax_id":"[[PII:TAX_ID:1]]","a@b.co":"[[PII:FIELD:2]]",`+
		`"by":["[[PII:STAFF_NO:1]]","[[PII:STAFF_NO:1]]","xE12345x"],"at":"[[PII:IP:1]] 090-1111-2222"}`)
	if want := (Counts{"ENDERECO": 1, "FIELD": 2, "TAX_ID": 1, "STAFF_NO": 2, "IP": 1}); !maps.Equal(counts, want) {
		t.Errorf("counts are %v", counts)
	}
}

func TestBadConfigurations(t *testing.T) {
	for _, config := range []Config{
		{Detectors: []string{"mail"}},
		{Fields: []string{"@people"}},
		{Patterns: []Pattern{{Name: "x", Regex: "a*"}}},
		{Patterns: []Pattern{{Name: "x", Regex: "(hunter2"}}},
	} {
		if _, err := New(config); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", config, err)
		}
	}
}

func TestPartsAreMaskedTogether(t *testing.T) {
	parts := []Part{
		{Data: []byte("Found Ann Lee.")},
		{Data: []byte(`{"name":"Ann Lee"}`), JSON: true},
		{Data: []byte(`4111111111111111`), JSON: true},
		{Data: []byte(`{"name":"search","about":"Ann Lee"}`), JSON: true, NoFields: true},
		{Data: []byte(`Ann Lee, ann@example.com`), NoFields: true, NoKnown: true},
	}
	if _, err := personal(t).NewVault(nil).MaskAll(parts); err != nil {
		t.Fatal(err)
	}
	for i, want := range []string{
		"Found [[PII:NAME:1]].", `{"name":"[[PII:NAME:1]]"}`, `"[[PII:CARD:1]]"`,
		`{"name":"search","about":"[[PII:NAME:1]]"}`, "Ann Lee, [[PII:EMAIL:1]]",
	} {
		expect(t, string(parts[i].Data), want)
	}
}

func TestOverlapsLeaveNothingReadable(t *testing.T) {
	v := personal(t).NewVault(nil)
	mask(t, v, `[{"name":"Ann Lee"},{"name":"Lee Roe"}]`)
	expect(t, mask(t, v, "Ann Lee.x@example.com, Ann Lee Roe!"), "[[PII:NAME:3]], [[PII:NAME:4]]!")
}

func TestAValueThatStartsWithASpaceRecursWithoutIt(t *testing.T) {
	v := personal(t).NewVault(nil)
	mask(t, v, `{"name": " Ann Lee"}`)
	for _, tail := range []string{"", strings.Repeat(".", 2*blockSize)} {
		expect(t, mask(t, v, "Ask: Ann Lee"+tail), "Ask: [[PII:NAME:2]]"+tail)
	}
}

func TestHideKeepsNothing(t *testing.T) {
	v := personal(t).NewVault(nil)
	mask(t, v, `{"name":"Ann Lee"}`)
	const want = `[[PII:NAME]] <[[PII:EMAIL]]> [[PII:SURNAME]] {"surname":"[[PII:SURNAME]]"}`
	expect(t, v.Hide(`Ann Lee <ann@example.com> Roe {"surname":"Roe"}`), want)
	expect(t, v.Hide(want), want)
	expect(t, v.Hide(strings.Repeat("[", 2000)), "[[PII:FIELD]]")
	expect(t, mask(t, v, "Roe, bo@example.com"), "Roe, [[PII:EMAIL:1]]")
}

func TestLimits(t *testing.T) {
	nest := func(levels int) string {
		return strings.Repeat("[", levels-1) + `{"name":"Ann"}` + strings.Repeat("]", levels-1)
	}
	wrap := func(layers int) string {
		text := `{"name":"Ann"}`
		for range layers {
			text = `["` + strings.NewReplacer(`\`, `\u005c`, `"`, `\u0022`).Replace(text) + `"]`
		}
		return text
	}
	r := personal(t)
	for _, text := range []string{nest(jsonwalk.MaxDepth), "cut: " + nest(jsonwalk.MaxDepth), wrap(MaxLayers)} {
		if strings.Contains(mask(t, r.NewVault(nil), text), "Ann") {
			t.Error("a name at the limit stayed")
		}
	}
	for text, want := range map[string]error{
		nest(jsonwalk.MaxDepth + 1):         jsonwalk.ErrTooDeep,
		"cut: " + nest(jsonwalk.MaxDepth+1): jsonwalk.ErrTooDeep,
		wrap(MaxLayers + 1):                 ErrTooDeep,
	} {
		if out, _, err := r.NewVault(nil).Mask([]byte(text)); !errors.Is(err, want) || out != nil {
			t.Errorf("got %v, want %v", err, want)
		}
	}
	if _, _, err := r.NewVault(nil).Mask(make([]byte, MaxSize+1)); !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
	if _, err := r.NewVault(nil).MaskAll([]Part{{Data: []byte(`{"a":`), JSON: true}}); !errors.Is(err, jsonwalk.ErrMalformed) {
		t.Errorf("got %v", err)
	}
}

func TestInventedKeysCannotMintKindsWithoutEnd(t *testing.T) {
	v := personal(t).NewVault(nil)
	for i := range 26 * 26 {
		mask(t, v, fmt.Sprintf(`{"x%c%c_name":"Ann %d"}`, 'a'+i/26, 'a'+i%26, i))
	}
	if len(v.kinds) > maxKinds+1 {
		t.Errorf("%d kinds", len(v.kinds))
	}
}
