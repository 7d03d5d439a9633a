package redact

import (
	"slices"
	"strings"
	"unicode"
)

// The vocabulary of [Personal]. Each list is words between spaces, in lower case without accents.
const (
	// heads are personal when they end a key.
	heads = " surname forename nickname dob birthday birthdate birthyear birthplace dateofbirth birth born phone telephone tel mobile" +
		" cellphone fax msisdn whatsapp email street zip zipcode postcode postalcode postal furigana shimei" +
		" sobrenome apelido nascimento nasc telefone fone celular telemovel cep logradouro morada "
	// wholeKeys are personal only when they are all of a key.
	wholeKeys = " dob mail cell kana rua bairro phoneno phonenumber telno mobileno mobilenumber contactnumber contactno cellnumber housenumber" +
		" emailaddress emailid mailaddress streetaddress homeaddress billingaddress shippingaddress addressline codigopostal" +
		" nomecompleto datanascimento datadenascimento dtnasc fname lname "
	// people may stand before "name" with nothing between them, as in "firstname".
	people = " first last full middle given family maiden nick display real legal user customer client contact patient person" +
		" employee member student owner author sender recipient guest "
	// qualifiers may follow a head, as in "phone_number" and "name_kana".
	qualifiers = " number num no nr line value text formatted raw full first last middle given family kana kanji romaji en ja jp pt" +
		" home work office primary secondary alt other main old new list date code ext city town state prefecture required optional "
	// portugueseHeads are personal when they start a key, as in "nome do cliente".
	portugueseHeads = " nome nomes endereco enderecos telefone telefones celular sobrenome "
	// things have names and addresses that are no person's.
	things = " file dir directory folder path base table column col field key db database schema index collection view constraint" +
		" sheet tab host server domain dns net network interface device machine node cluster pod container image volume disk bucket" +
		" queue topic channel region zone service app application program process thread job task step stage workflow pipeline" +
		" project repo repository branch tag ref release package module library class type method function func variable var param" +
		" parameter argument arg attribute attr property prop element component plugin tool command script test suite event metric" +
		" log logger rule policy role permission config setting option feature template theme font icon color colour model resource" +
		" object instance environment env os platform browser product item sku part brand category plan course subject book report" +
		" document doc page menu status error operation action language locale currency unit timezone tz country company org" +
		" organization organisation team department dept group workspace space site store shop bank room building facility" +
		" warehouse campaign dataset drug medication provider vendor carrier source target namespace" +
		" ip ipv ipv4 ipv6 mac ether ethernet hardware hw memory mem virtual start end return load bind listen remote local peer" +
		" proxy gateway broadcast socket web url http contract token wallet pool is has use enable show verify send" +
		" arquivo tabela coluna campo produto servidor pasta projeto categoria plano empresa fantasia curso memoria "
	// attributes tell about a personal value without being one, as in "telefone_tipo".
	attributes = " id tipo status verificado valido confirmado "

	japaneseHeads = "氏名 名前 姓名 苗字 名字 旧姓 宛名 名義 フリガナ ふりがな よみがな ヨミガナ 住所 居所 番地 生年月日 誕生日 電話 携帯 連絡先" +
		" メールアドレス メアド 郵便番号 者名 顧客名 客様名 客さま名 会員名 社員名 職員名 従業員名 担当名 生徒名 学生名 児童名 本名 個人名 ユーザー名 表示名"
	japaneseWholeKeys  = " 姓 名 氏 セイ メイ せい めい カナ かな メール eメール アドレス 姓カナ 名カナ 姓かな 名かな 〒 "
	japaneseAttributes = "区分 種別 フラグ 有無 日時 回数 料金 対応"
)

// isPersonal reports whether [Personal] covers a key, however it is spelled.
func isPersonal(key string) bool {
	const longestKey = 120
	if len(key) > longestKey {
		return false
	}
	if !strings.ContainsFunc(key, func(r rune) bool { return r > unicode.MaxASCII }) {
		return isPersonalInLatin(key)
	}
	key = withoutAccents(key)
	return isPersonalInJapanese(key) || isPersonalInLatin(key)
}

func isPersonalInLatin(key string) bool {
	// A remark in brackets does not change what a column holds: "Phone (daytime)".
	if name, _, found := strings.Cut(key, "("); found && isPersonalInLatin(name) {
		return true
	}
	words := splitWords(key)
	if len(words) > 1 && listed(portugueseHeads, words[0]) {
		return !slices.ContainsFunc(words[1:], func(word string) bool { return listed(things, word) || listed(attributes, word) })
	}
	if at := slices.IndexFunc(words, func(word string) bool { return listed(" of do da de ", word) }); at > 0 && at+1 < len(words) {
		// "Name of patient" is "patient name".
		return endsInHead(words) || endsInHead(append(slices.Clone(words[at+1:]), words[:at]...))
	}
	return endsInHead(words)
}

func endsInHead(words []string) bool {
	for ; len(words) > 0; words = words[:len(words)-1] {
		last, previous := words[len(words)-1], ""
		if len(words) > 1 {
			previous = words[len(words)-2]
		}
		singular := strings.TrimSuffix(last, "s")
		owner, isName := strings.CutSuffix(singular, "name")
		switch {
		case listed(wholeKeys, strings.Join(words, "")), listed(heads, previous+singular) && previous != "":
			return true
		case listed(heads, singular):
			return !listed(" is has use enable show verify send ", words[0]) && (singular != "zip" || !listed(things, previous))
		case isName && owner != "":
			return listed(people, owner)
		case isName, listed(" address addresses addr nome endereco ", last):
			return !listed(things, previous)
		case !listed(qualifiers, last) && !listed(qualifiers, singular):
			return listed(wholeKeys, last) && len(last) > len("bairro")
		}
	}
	return false
}

func isPersonalInJapanese(key string) bool {
	key = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || r == '〒' {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
	for attribute := range strings.FieldsSeq(japaneseAttributes) {
		if strings.HasSuffix(key, attribute) {
			return false
		}
	}
	for head := range strings.FieldsSeq(japaneseHeads) {
		if strings.Contains(key, head) {
			return true
		}
	}
	return listed(japaneseWholeKeys, key)
}

// splitWords cuts a key at whatever is no letter and at the humps of camel case, in lower case.
func splitWords(key string) (words []string) {
	for run := range strings.FieldsFuncSeq(key, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) }) {
		upper := func(i int) bool { return run[i] <= 'Z' }
		start := 0
		for i := 1; i < len(run); i++ {
			if upper(i) && (!upper(i-1) || i+1 < len(run) && !upper(i+1) && run[i+1:] != "s") {
				words, start = append(words, strings.ToLower(run[start:i])), i
			}
		}
		words = append(words, strings.ToLower(run[start:]))
	}
	return words
}

func listed(list, word string) bool {
	for word != "" {
		at := strings.Index(list, word)
		if at < 0 {
			break
		}
		if at > 0 && list[at-1] == ' ' && strings.HasPrefix(list[at+len(word):], " ") {
			return true
		}
		list = list[at+len(word):]
	}
	return false
}
