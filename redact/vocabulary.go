package redact

import (
	"strings"
	"sync"
)

// The vocabulary of [Personal]. Its words are in lower case, without accents.
var (
	// heads are personal when they end a key.
	heads = wordSet("surname forename nickname dob birthday birthdate birthyear birthplace dateofbirth birth born phone telephone tel mobile" +
		" cellphone fax msisdn whatsapp email street zip zipcode postcode postalcode postal furigana shimei" +
		" sobrenome apelido nascimento nasc telefone fone celular telemovel cep logradouro morada")
	// wholeKeys are personal only when they are all of a key.
	wholeKeys = wordSet("dob mail cell kana rua bairro fname lname")
	// compounds are heads that are also written as several words.
	compounds = wordSet("phoneno phonenumber telno mobileno mobilenumber contactnumber contactno cellnumber housenumber" +
		" emailaddress emailid mailaddress streetaddress homeaddress billingaddress shippingaddress addressline codigopostal" +
		" middleinitial nomecompleto datanascimento datadenascimento dtnasc")
	// people may stand before "name" with nothing between them, as in "firstname".
	people = wordSet("first last full middle given family maiden nick display real legal user customer client contact patient person" +
		" employee member student owner author sender recipient guest")
	// qualifiers may follow a head, as in "phone_number" and "name_kana".
	qualifiers = wordSet("number num no nr line value text formatted raw full first last middle given family kana kanji romaji en ja jp pt" +
		" home work office primary secondary alt other main old new list date code ext city town state prefecture required optional dt")
	// portugueseHeads are personal when they start a key, as in "nome do cliente".
	portugueseHeads = wordSet("nome nomes endereco enderecos telefone telefones celular sobrenome")
	// things have names and addresses that are no person's.
	things = wordSet("file dir directory folder path base table column col field key db database schema index collection view constraint" +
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
		" arquivo tabela coluna campo produto servidor pasta projeto categoria plano empresa fantasia curso memoria")
	// attributes tell about a personal value without being one, as in "telefone_tipo".
	attributes = wordSet("id tipo status verificado valido confirmado")
	// switches start the keys of flags, as in "is_mobile", and joiners turn a key around.
	switches = wordSet("is has use enable show verify send")
	joiners  = wordSet("of do da de")
	// owned are personal unless one of the things stands before them, as "name" is.
	owned = wordSet("address addresses addr nome endereco")

	japaneseWholeKeys = wordSet("姓 名 氏 セイ メイ せい めい カナ かな メール eメール アドレス 姓カナ 名カナ 姓かな 名かな 〒")
)

// A Japanese key is personal if it holds one of the heads, and ends in none of the attributes.
const (
	japaneseHeads = "氏名 名前 姓名 苗字 名字 旧姓 宛名 名義 フリガナ ふりがな よみがな ヨミガナ 住所 居所 番地 生年月日 誕生日 電話 携帯 連絡先" +
		" メールアドレス メアド 郵便番号 者名 顧客名 客様名 客さま名 会員名 社員名 職員名 従業員名 担当名 生徒名 学生名 児童名 本名 個人名 ユーザー名 表示名"
	japaneseAttributes = "区分 種別 フラグ 有無 日時 回数 料金 対応"
)

// wordSet returns a test for the words of a list. Its map is built on first use, not at start-up.
func wordSet(list string) func(word string) bool {
	// Most words are ruled out by their length and first byte.
	var lengths [32]uint32
	for word := range strings.FieldsSeq(list) {
		lengths[word[0]%32] |= 1 << (len(word) % 32)
	}
	set := sync.OnceValue(func() map[string]bool {
		members := map[string]bool{}
		for word := range strings.FieldsSeq(list) {
			members[word] = true
		}
		return members
	})
	return func(word string) bool { return word != "" && lengths[word[0]%32]>>(len(word)%32)&1 != 0 && set()[word] }
}
