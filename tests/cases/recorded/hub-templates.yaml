- template: |2-

    first {{hub .PolicyMetadata | len | empty hub}}
  value: first false
- template: |2


      {{hub 1 hub}}
  value: |2

      1
- template: |2-

    {{hub 1 | toInt hub}}
  value: "1"
- template: '{{hub index (fromYaml "100: data") 100 hub}}'
  value: data
- template: '{{hub (fromYaml "start: 2025-03-01").start | date "2006-01-02" hub}}'
  value: "2025-03-01"
- template: '{{hub (fromYaml "start: 2025-03-01 10:30:00").start.Unix hub}}'
  value: "1740825000"
- template: '{{hub $d := fromYaml `{true: 2025-03-01T10:00:00+02:00, 9: {"7": ["one\ntwo\n"],
    9: [~]}}` hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: "1", c10: text}` hub}}x{{hub $d | print
    | b64enc hub}}'
  value: xbWFwW2MxMDp0ZXh0IHRydWU6MV0=
- template: '{{hub $d := fromYaml `{a: {true: ["2025-03-01"], c10: 1.0}}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xYToKICB0cnVlOgogICAgLSAiMjAyNS0wMy0wMSIKICBjMTA6IDE=
- template: '{{hub $d := fromYaml `{c10: [~], 100: 1e3}` hub}}x{{hub range $k, $v
    := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-c10_int-100_
- template: '{{hub $d := fromYaml `{9: "\nfirst"}` hub}}x{{hub range $k, $v := $d
    hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xint-9_
- template: '{{hub $d := fromYaml `{true: [yes]}` hub}}x{{hub index $d "100" | toYaml
    | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{9: [""], 1.5: "one\ntwo\n", 100: {a: ["one\ntwo\n"],
    1.5: yes}}` hub}}x{{hub $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{1.5: {9: "2025-03-01"}, "7": {"7": ["1"], true:
    [1e3]}, true: "one\ntwo\n"}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{c10: "2025-03-01"}` hub}}x{{hub $d | toYaml |
    b64enc hub}}'
  value: xYzEwOiAiMjAyNS0wMy0wMSI=
- template: '{{hub $d := fromYaml `{a: "", 100: 2025-03-01}` hub}}x{{hub index $d
    "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": 2025-03-01T10:00:00+02:00, b: 010, c10: ~}`
    hub}}x{{hub index $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: 1e3, 1.5: 2025-03-01, 9: "one\ntwo\n"}`
    hub}}x{{hub $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xdHJ1ZTogMTAwMAoxLjU6IDIwMjUtMDMtMDFUMDA6MDA6MDBaCjk6IHwtCiAgb25lCiAgdHdv
- template: '{{hub $d := fromYaml `{"7": text, 1.5: 1e3}` hub}}x{{hub $d | toJson
    | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{100: {a: "\nfirst", "7": "one\ntwo\n", c10: yes},
    b: 1e3, 1.5: "2025-03-01"}` hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: xIjciOiB8CiAgb25lCiAgdHdvCmE6IHwyLQogIGZpcnN0CmMxMDogInllcyI=
- template: '{{hub $d := fromYaml `{c10: [2025-03-01]}` hub}}x{{hub index $d "100"
    | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: ~, c10: 1}` hub}}x{{hub $d | toYaml | fromYaml
    | toYaml | b64enc hub}}'
  value: xdHJ1ZTogbnVsbApjMTA6IDE=
- template: '{{hub $d := fromYaml `{a: "1", 9: {a: ~, "7": ["\nfirst"]}, 1.5: ""}`
    hub}}x{{hub index $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": 1, 1.5: ~, c10: 1}` hub}}x{{hub $d | toYaml
    | fromYaml | toYaml | b64enc hub}}'
  value: xMS41OiBudWxsCiI3IjogMQpjMTA6IDE=
- template: '{{hub $d := fromYaml `{c10: 1.0, 100: 2025-03-01T10:00:00+02:00}` hub}}x{{hub
    $d | print | b64enc hub}}'
  value: xbWFwW2MxMDoxIDEwMDoyMDI1LTAzLTAxIDEwOjAwOjAwICswMjAwICswMjAwXQ==
- template: '{{hub $d := fromYaml `{9: "", "7": {1.5: 2025-03-01}, 100: "2025-03-01"}`
    hub}}x{{hub $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{100: 010}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{"7": 1, c10: 2025-03-01}` hub}}x{{hub $d | toJson
    | b64enc hub}}'
  value: xeyI3IjoxLCJjMTAiOiIyMDI1LTAzLTAxVDAwOjAwOjAwWiJ9
- template: '{{hub $d := fromYaml `{a: "2025-03-01", true: ["2025-03-01"], c10: "2025-03-01"}`
    hub}}x{{hub range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub
    end hub}}'
  value: xstring-a_string-c10_bool-true_
- template: '{{hub $d := fromYaml `{1.5: 1.0}` hub}}x{{hub $d | toYaml | fromYaml
    | toYaml | b64enc hub}}'
  value: xMS41OiAx
- template: '{{hub $d := fromYaml `{1.5: "\nfirst", c10: {9: [2025-03-01T10:00:00+02:00]}}`
    hub}}x{{hub range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub
    end hub}}'
  value: xstring-c10_float64-1.5_
- template: '{{hub $d := fromYaml `{100: ["2025-03-01"], "7": "\nfirst"}` hub}}x{{hub
    range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-7_int-100_
- template: '{{hub $d := fromYaml `{b: {a: "", true: "\nfirst"}}` hub}}x{{hub index
    $d 100 | toYaml | b64enc hub}}'
  value: '{{hub $d := fromYaml `{b: {a: "", true: "\nfirst"}}` hub}}x{{hub index $d
    100 | toYaml | b64enc hub}}'
- template: '{{hub $d := fromYaml `{100: {9: 1.0, true: 1, c10: 1e3}, 9: "1"}` hub}}x{{hub
    $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{100: 1e3}` hub}}x{{hub index $d "100" | toYaml
    | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{c10: {1.5: [2025-03-01]}, 100: 1.0}` hub}}x{{hub
    $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{"7": "2025-03-01", b: [2025-03-01]}` hub}}x{{hub
    $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{"7": ~, b: [yes], 1.5: [1]}` hub}}x{{hub $d.a
    | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{100: 1, "7": [2025-03-01T10:00:00+02:00]}` hub}}x{{hub
    $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{100: text, 1.5: "1"}` hub}}x{{hub index $d "100"
    | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": 1}` hub}}x{{hub $d | toYaml | b64enc hub}}'
  value: xIjciOiAx
- template: '{{hub $d := fromYaml `{a: "one\ntwo\n", 1.5: 2025-03-01T10:00:00+02:00}`
    hub}}x{{hub $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xMS41OiAyMDI1LTAzLTAxVDEwOjAwOjAwKzAyOjAwCmE6IHwtCiAgb25lCiAgdHdv
- template: '{{hub $d := fromYaml `{a: "", true: [~], c10: "1"}` hub}}x{{hub index
    $d 100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": "one\ntwo\n"}` hub}}x{{hub $d | toJson |
    b64enc hub}}'
  value: xeyI3Ijoib25lXG50d29cbiJ9
- template: '{{hub $d := fromYaml `{1.5: 2025-03-01T10:00:00+02:00, b: 1e3}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xMS41OiAyMDI1LTAzLTAxVDEwOjAwOjAwKzAyOjAwCmI6IDEwMDA=
- template: '{{hub $d := fromYaml `{a: {true: ["\nfirst"], b: 1, 9: 1}, b: yes, 100:
    "2025-03-01"}` hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: xIjIwMjUtMDMtMDEi
- template: '{{hub $d := fromYaml `{9: yes}` hub}}x{{hub $d.a | printf "%T" | b64enc
    hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{9: {a: 010, true: 2025-03-01, c10: 1}}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xOToKICB0cnVlOiAyMDI1LTAzLTAxVDAwOjAwOjAwWgogIGE6IDgKICBjMTA6IDE=
- template: '{{hub $d := fromYaml `{true: yes, 100: 1.0, c10: {a: 1.0, b: "", 9: [~]}}`
    hub}}x{{hub range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub
    end hub}}'
  value: xstring-c10_int-100_bool-true_
- template: '{{hub $d := fromYaml `{a: "\nfirst", b: [010], 9: 1e3}` hub}}x{{hub range
    $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-a_string-b_int-9_
- template: '{{hub $d := fromYaml `{9: "1"}` hub}}x{{hub index $d "100" | toYaml |
    b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{1.5: "1", 9: 1}` hub}}x{{hub $d | toYaml | fromYaml
    | toYaml | b64enc hub}}'
  value: xMS41OiAiMSIKOTogMQ==
- template: '{{hub $d := fromYaml `{9: 010, 100: 010, 1.5: "\nfirst"}` hub}}x{{hub
    $d | print | b64enc hub}}'
  value: xbWFwWzk6OCAxMDA6OCAxLjU6CmZpcnN0XQ==
- template: '{{hub $d := fromYaml `{a: "1"}` hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwW2E6MV0=
- template: '{{hub $d := fromYaml `{1.5: 010, 9: text, c10: 010}` hub}}x{{hub $d |
    toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xMS41OiA4Cjk6IHRleHQKYzEwOiA4
- template: '{{hub $d := fromYaml `{a: 2025-03-01T10:00:00+02:00, 9: "one\ntwo\n",
    true: [2025-03-01T10:00:00+02:00]}` hub}}x{{hub range $k, $v := $d hub}}{{hub
    printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-a_int-9_bool-true_
- template: '{{hub $d := fromYaml `{"7": "2025-03-01", true: ["\nfirst"]}` hub}}x{{hub
    $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{true: 010, b: {9: 2025-03-01, 1.5: 1, "7": 1.0},
    9: ""}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{1.5: 2025-03-01T10:00:00+02:00}` hub}}x{{hub $d
    | toYaml | b64enc hub}}'
  value: xMS41OiAyMDI1LTAzLTAxVDEwOjAwOjAwKzAyOjAw
- template: '{{hub $d := fromYaml `{a: "one\ntwo\n", b: "2025-03-01"}` hub}}x{{hub
    index $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{1.5: yes, 9: [1e3], "7": {9: "one\ntwo\n"}}` hub}}x{{hub
    range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-7_int-9_float64-1.5_
- template: '{{hub $d := fromYaml `{a: "one\ntwo\n", 1.5: "2025-03-01", c10: "\nfirst"}`
    hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwW2E6b25lCnR3bwogYzEwOgpmaXJzdCAxLjU6MjAyNS0wMy0wMV0=
- template: '{{hub $d := fromYaml `{"7": 2025-03-01T10:00:00+02:00, 9: [~]}` hub}}x{{hub
    range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-7_int-9_
- template: '{{hub $d := fromYaml `{a: 2025-03-01, b: "one\ntwo\n"}` hub}}x{{hub $d
    | print | b64enc hub}}'
  value: xbWFwW2E6MjAyNS0wMy0wMSAwMDowMDowMCArMDAwMCBVVEMgYjpvbmUKdHdvCl0=
- template: '{{hub $d := fromYaml `{100: ""}` hub}}x{{hub index $d "100" | toYaml
    | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{b: ~}` hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwW2I6PG5pbD5d
- template: '{{hub $d := fromYaml `{9: [010], b: ""}` hub}}x{{hub range $k, $v :=
    $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-b_int-9_
- template: '{{hub $d := fromYaml `{a: text, b: {b: 2025-03-01}}` hub}}x{{hub range
    $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-a_string-b_
- template: '{{hub $d := fromYaml `{true: ~}` hub}}x{{hub $d | toYaml | fromYaml |
    toYaml | b64enc hub}}'
  value: xdHJ1ZTogbnVsbA==
- template: '{{hub $d := fromYaml `{c10: "1", b: ~}` hub}}x{{hub index $d "100" |
    toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: ~, "7": 1e3, 1.5: {a: [yes], true: "one\ntwo\n"}}`
    hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{9: 2025-03-01T10:00:00+02:00}` hub}}x{{hub range
    $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xint-9_
- template: '{{hub $d := fromYaml `{100: [yes], b: 1}` hub}}x{{hub $d | toYaml | fromYaml
    | toYaml | b64enc hub}}'
  value: xMTAwOgogIC0gInllcyIKYjogMQ==
- template: '{{hub $d := fromYaml `{a: yes, b: 1, true: yes}` hub}}x{{hub index $d
    100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": {"7": "one\ntwo\n", 100: yes, c10: 2025-03-01}}`
    hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: '{{hub $d := fromYaml `{"7": {"7": "one\ntwo\n", 100: yes, c10: 2025-03-01}}`
    hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
- template: '{{hub $d := fromYaml `{true: [1.0], 9: [text]}` hub}}x{{hub index $d
    100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: "1"}` hub}}x{{hub index $d "100" | toYaml |
    b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: [text]}` hub}}x{{hub $d | print | b64enc
    hub}}'
  value: xbWFwW3RydWU6W3RleHRdXQ==
- template: '{{hub $d := fromYaml `{a: {b: 1}, 100: "1", true: ""}` hub}}x{{hub index
    $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: "2025-03-01", "7": [yes], c10: text}` hub}}x{{hub
    $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xIjciOgogIC0gInllcyIKYTogIjIwMjUtMDMtMDEiCmMxMDogdGV4dA==
- template: '{{hub $d := fromYaml `{9: "2025-03-01"}` hub}}x{{hub range $k, $v :=
    $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xint-9_
- template: '{{hub $d := fromYaml `{9: {a: "", true: 010, 9: "\nfirst"}}` hub}}x{{hub
    index $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: text, "7": 1, true: ["1"]}` hub}}x{{hub index
    $d 100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: "1", b: "1", c10: 1}` hub}}x{{hub $d | print
    | b64enc hub}}'
  value: xbWFwW2I6MSBjMTA6MSB0cnVlOjFd
- template: '{{hub $d := fromYaml `{true: "one\ntwo\n", 9: {true: text}}` hub}}x{{hub
    index $d 100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{9: text, 1.5: 1.0, c10: {a: "", 9: text}}` hub}}x{{hub
    range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-c10_int-9_float64-1.5_
- template: '{{hub $d := fromYaml `{a: ["1"]}` hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwW2E6WzFdXQ==
- template: '{{hub $d := fromYaml `{100: {"7": text}, "7": ["1"]}` hub}}x{{hub index
    $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: 1, b: {a: 1e3, true: "2025-03-01", c10:
    ["one\ntwo\n"]}, 9: yes}` hub}}x{{hub index $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{true: [yes]}` hub}}x{{hub $d | toYaml | b64enc
    hub}}'
  value: xdHJ1ZToKICAtICJ5ZXMi
- template: '{{hub $d := fromYaml `{a: "1", true: ""}` hub}}x{{hub $d | toYaml | b64enc
    hub}}'
  value: xdHJ1ZTogIiIKYTogIjEi
- template: '{{hub $d := fromYaml `{a: "2025-03-01", "7": {true: ""}, true: text}`
    hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: "\nfirst"}` hub}}x{{hub range $k, $v := $d
    hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-a_
- template: '{{hub $d := fromYaml `{a: "2025-03-01", 100: yes}` hub}}x{{hub $d | toJson
    | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{"7": 1e3, 1.5: [2025-03-01T10:00:00+02:00], 100:
    {9: "2025-03-01", true: 2025-03-01T10:00:00+02:00, c10: "2025-03-01"}}` hub}}x{{hub
    $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xMS41OgogIC0gMjAyNS0wMy0wMVQxMDowMDowMCswMjowMAoxMDA6CiAgdHJ1ZTogMjAyNS0wMy0wMVQxMDowMDowMCswMjowMAogIDk6ICIyMDI1LTAzLTAxIgogIGMxMDogIjIwMjUtMDMtMDEiCiI3IjogMTAwMA==
- template: '{{hub $d := fromYaml `{9: 2025-03-01T10:00:00+02:00}` hub}}x{{hub index
    $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{c10: {100: [1], 1.5: 2025-03-01, true: 1}, 1.5:
    1e3}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{100: ""}` hub}}x{{hub $d.a | printf "%T" | b64enc
    hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{a: ~, b: [~], c10: "2025-03-01"}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xYTogbnVsbApiOgogIC0gbnVsbApjMTA6ICIyMDI1LTAzLTAxIg==
- template: '{{hub $d := fromYaml `{b: "\nfirst"}` hub}}x{{hub $d | toYaml | fromYaml
    | toYaml | b64enc hub}}'
  value: xYjogZmlyc3Q=
- template: '{{hub $d := fromYaml `{c10: 1.0, b: 010}` hub}}x{{hub $d | print | b64enc
    hub}}'
  value: xbWFwW2I6OCBjMTA6MV0=
- template: '{{hub $d := fromYaml `{"7": [1], b: ~, 9: 2025-03-01T10:00:00+02:00}`
    hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{c10: "\nfirst"}` hub}}x{{hub index $d "100" |
    toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": [1e3]}` hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwWzc6WzEwMDBdXQ==
- template: '{{hub $d := fromYaml `{1.5: text, "7": 1.0, c10: {"7": 1, 100: text,
    c10: "1"}}` hub}}x{{hub range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub
    $k hub}}_{{hub end hub}}'
  value: xstring-7_string-c10_float64-1.5_
- template: '{{hub $d := fromYaml `{1.5: 2025-03-01}` hub}}x{{hub index $d 100 | toYaml
    | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{100: {9: "\nfirst", b: 1, "7": "\nfirst"}, true:
    [010], "7": "2025-03-01"}` hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: xOTogfDItCiAgZmlyc3QKIjciOiB8Mi0KICBmaXJzdApiOiAx
- template: '{{hub $d := fromYaml `{a: 010, b: "", 9: "2025-03-01"}` hub}}x{{hub $d
    | print | b64enc hub}}'
  value: xbWFwW2E6OCBiOiA5OjIwMjUtMDMtMDFd
- template: '{{hub $d := fromYaml `{9: [010]}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{a: text, c10: 2025-03-01}` hub}}x{{hub $d | print
    | b64enc hub}}'
  value: xbWFwW2E6dGV4dCBjMTA6MjAyNS0wMy0wMSAwMDowMDowMCArMDAwMCBVVENd
- template: '{{hub $d := fromYaml `{a: {true: ["one\ntwo\n"], b: 2025-03-01T10:00:00+02:00},
    9: {9: "", true: 1e3}, c10: "\nfirst"}` hub}}x{{hub $d | toYaml | b64enc hub}}'
  value: xOToKICB0cnVlOiAxMDAwCiAgOTogIiIKYToKICB0cnVlOgogICAgLSB8CiAgICAgIG9uZQogICAgICB0d28KICBiOiAyMDI1LTAzLTAxVDEwOjAwOjAwKzAyOjAwCmMxMDogfDItCiAgZmlyc3Q=
- template: '{{hub $d := fromYaml `{1.5: "one\ntwo\n"}` hub}}x{{hub index $d 100 |
    toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{c10: 1, b: 2025-03-01T10:00:00+02:00}` hub}}x{{hub
    $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{a: {a: "one\ntwo\n", "7": "1"}, "7": [1e3]}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xIjciOgogIC0gMTAwMAphOgogICI3IjogIjEiCiAgYTogfAogICAgb25lCiAgICB0d28=
- template: '{{hub $d := fromYaml `{true: 2025-03-01T10:00:00+02:00}` hub}}x{{hub
    $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{a: {100: 2025-03-01T10:00:00+02:00, b: [2025-03-01T10:00:00+02:00],
    true: ["2025-03-01"]}, true: 2025-03-01}` hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwW2E6bWFwW2I6WzIwMjUtMDMtMDEgMTA6MDA6MDAgKzAyMDAgKzAyMDBdIDEwMDoyMDI1LTAzLTAxIDEwOjAwOjAwICswMjAwICswMjAwIHRydWU6WzIwMjUtMDMtMDFdXSB0cnVlOjIwMjUtMDMtMDEgMDA6MDA6MDAgKzAwMDAgVVRDXQ==
- template: '{{hub $d := fromYaml `{"7": ~, 1.5: 1}` hub}}x{{hub index $d "100" |
    toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: "1", b: 1.0, c10: "one\ntwo\n"}` hub}}x{{hub
    range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-a_string-b_string-c10_
- template: '{{hub $d := fromYaml `{"7": 2025-03-01T10:00:00+02:00, true: 1e3}` hub}}x{{hub
    $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xdHJ1ZTogMTAwMAoiNyI6IDIwMjUtMDMtMDFUMTA6MDA6MDArMDI6MDA=
- template: '{{hub $d := fromYaml `{true: 2025-03-01, 100: text}` hub}}x{{hub index
    $d 100 | toYaml | b64enc hub}}'
  value: xdGV4dA==
- template: '{{hub $d := fromYaml `{c10: ~}` hub}}x{{hub $d.a | printf "%T" | b64enc
    hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{c10: text, true: {a: 1}}` hub}}x{{hub $d | toJson
    | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{9: "one\ntwo\n", 100: {"7": ["one\ntwo\n"], true:
    [010]}, c10: 2025-03-01}` hub}}x{{hub $d | toYaml | b64enc hub}}'
  value: xOTogfAogIG9uZQogIHR3bwoxMDA6CiAgdHJ1ZToKICAgIC0gOAogICI3IjoKICAgIC0gfAogICAgICBvbmUKICAgICAgdHdvCmMxMDogMjAyNS0wMy0wMVQwMDowMDowMFo=
- template: '{{hub $d := fromYaml `{true: "2025-03-01"}` hub}}x{{hub index $d 100
    | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: 1, "7": "\nfirst"}` hub}}x{{hub $d | toJson
    | b64enc hub}}'
  value: xeyI3IjoiXG5maXJzdCIsImEiOjF9
- template: '{{hub $d := fromYaml `{1.5: ["1"], "7": "\nfirst", c10: [~]}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xMS41OgogIC0gIjEiCiI3IjogfDItCiAgZmlyc3QKYzEwOgogIC0gbnVsbA==
- template: '{{hub $d := fromYaml `{b: 1.0}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: xeyJiIjoxfQ==
- template: '{{hub $d := fromYaml `{a: {1.5: 1}}` hub}}x{{hub $d | toYaml | fromYaml
    | toYaml | b64enc hub}}'
  value: xYToKICAxLjU6IDE=
- template: '{{hub $d := fromYaml `{1.5: 1e3, "7": "1", true: {a: "", "7": [1e3],
    1.5: "1"}}` hub}}x{{hub index $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: "2025-03-01", 100: {9: ["\nfirst"]}, c10: "one\ntwo\n"}`
    hub}}x{{hub index $d 100 | toYaml | b64enc hub}}'
  value: xOToKICAtIHwyLQogICAgZmlyc3Q=
- template: '{{hub $d := fromYaml `{c10: "one\ntwo\n"}` hub}}x{{hub $d | print | b64enc
    hub}}'
  value: xbWFwW2MxMDpvbmUKdHdvCl0=
- template: '{{hub $d := fromYaml `{c10: 2025-03-01, 9: "\nfirst"}` hub}}x{{hub range
    $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub end hub}}'
  value: xstring-c10_int-9_
- template: '{{hub $d := fromYaml `{a: [1], b: [text], true: 2025-03-01}` hub}}x{{hub
    $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xdHJ1ZTogMjAyNS0wMy0wMVQwMDowMDowMFoKYToKICAtIDEKYjoKICAtIHRleHQ=
- template: '{{hub $d := fromYaml `{c10: ""}` hub}}x{{hub $d | toYaml | b64enc hub}}'
  value: xYzEwOiAiIg==
- template: '{{hub $d := fromYaml `{a: 2025-03-01T10:00:00+02:00, "7": {9: "1", 1.5:
    "one\ntwo\n"}}` hub}}x{{hub $d | toYaml | b64enc hub}}'
  value: xIjciOgogIDEuNTogfAogICAgb25lCiAgICB0d28KICA5OiAiMSIKYTogMjAyNS0wMy0wMVQxMDowMDowMCswMjowMA==
- template: '{{hub $d := fromYaml `{"7": {a: 1, true: ["one\ntwo\n"], 100: "1"}, b:
    [1], c10: "2025-03-01"}` hub}}x{{hub $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{100: text, "7": 2025-03-01}` hub}}x{{hub index
    $d "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{a: [1], "7": {"7": text}, 100: text}` hub}}x{{hub
    $d | toYaml | fromYaml | toYaml | b64enc hub}}'
  value: xMTAwOiB0ZXh0CiI3IjoKICAiNyI6IHRleHQKYToKICAtIDE=
- template: '{{hub $d := fromYaml `{9: "1"}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{c10: {a: "2025-03-01"}}` hub}}x{{hub index $d
    "100" | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{"7": 1e3, b: 2025-03-01, 9: {9: 1e3, 1.5: [2025-03-01T10:00:00+02:00],
    true: ""}}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: x
- template: '{{hub $d := fromYaml `{9: {c10: [1.0]}, 100: 2025-03-01T10:00:00+02:00,
    1.5: yes}` hub}}x{{hub $d.a | printf "%T" | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{c10: 2025-03-01, 1.5: 1.0}` hub}}x{{hub index
    $d 100 | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $d := fromYaml `{9: "", b: "\nfirst"}` hub}}x{{hub $d | toYaml
    | fromYaml | toYaml | b64enc hub}}'
  value: xOTogIiIKYjogZmlyc3Q=
- template: '{{hub $d := fromYaml `{b: ["\nfirst"]}` hub}}x{{hub index $d 100 | toYaml
    | b64enc hub}}'
  value: '{{hub $d := fromYaml `{b: ["\nfirst"]}` hub}}x{{hub index $d 100 | toYaml
    | b64enc hub}}'
- template: '{{hub $d := fromYaml `{"7": 1e3}` hub}}x{{hub $d | toJson | b64enc hub}}'
  value: xeyI3IjoxMDAwfQ==
- template: '{{hub $d := fromYaml `{a: [text], b: yes}` hub}}x{{hub $d | print | b64enc
    hub}}'
  value: xbWFwW2E6W3RleHRdIGI6eWVzXQ==
- template: '{{hub $d := fromYaml `{1.5: "\nfirst", c10: {c10: 1.0}}` hub}}x{{hub
    $d | print | b64enc hub}}'
  value: xbWFwW2MxMDptYXBbYzEwOjFdIDEuNToKZmlyc3Rd
- template: '{{hub $d := fromYaml `{b: 2025-03-01}` hub}}x{{hub $d.a | printf "%T"
    | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{true: ~, 1.5: 1e3}` hub}}x{{hub $d | toYaml |
    b64enc hub}}'
  value: xdHJ1ZTogbnVsbAoxLjU6IDEwMDA=
- template: '{{hub $d := fromYaml `{a: 2025-03-01, b: "", 100: {100: 010}}` hub}}x{{hub
    index $d 100 | toYaml | b64enc hub}}'
  value: xMTAwOiA4
- template: '{{hub $d := fromYaml `{100: [~]}` hub}}x{{hub $d.a | printf "%T" | b64enc
    hub}}'
  value: xPG5pbD4=
- template: '{{hub $d := fromYaml `{c10: {true: "2025-03-01"}, true: {"7": text}}`
    hub}}x{{hub range $k, $v := $d hub}}{{hub printf "%T" $k hub}}-{{hub $k hub}}_{{hub
    end hub}}'
  value: xstring-c10_bool-true_
- template: '{{hub $d := fromYaml `{a: 1e3, true: 1e3, c10: "one\ntwo\n"}` hub}}x{{hub
    $d | toYaml | b64enc hub}}'
  value: xdHJ1ZTogMTAwMAphOiAxMDAwCmMxMDogfAogIG9uZQogIHR3bw==
- template: '{{hub $d := fromYaml `{1.5: 1.0}` hub}}x{{hub $d | print | b64enc hub}}'
  value: xbWFwWzEuNToxXQ==
- template: '{{hub $d := fromYaml `{a: 1, true: ["\nfirst"]}` hub}}x{{hub $d | print
    | b64enc hub}}'
  value: xbWFwW2E6MSB0cnVlOlsKZmlyc3RdXQ==
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub $l.data
    | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier in (web, db)" "!odd"
    hub}}x{{hub $l.items | len hub}}'
  value: x2
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a-b" hub}}x{{hub printf "%T %T"
    $l $l.items | b64enc hub}}'
  value: xbWFwW3N0cmluZ11pbnRlcmZhY2Uge30gPG5pbD4=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub $l.metadata.labels
    | print | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub range $l.items
    hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub end hub}}'
  value: x
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a-b" hub}}x{{hub $l.data.doc
    | fromYaml | toYaml | b64enc hub}}'
  value: xZmlyc3Q6ICJ5ZXMi
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier in (web, db)" "!odd"
    hub}}x{{hub range $l.items hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub
    end hub}}'
  value: xConfigMap-a_ConfigMap-a10_
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub
    $l.data.doc | fromYaml | toYaml | b64enc hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub $l.data.doc
    | fromYaml | toYaml | b64enc hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub $l.data |
    toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub $l.items
    | len hub}}'
  value: x2
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=none" hub}}x{{hub printf
    "%T %T" $l $l.items | b64enc hub}}'
  value: xbWFwW3N0cmluZ11pbnRlcmZhY2Uge30gW11pbnRlcmZhY2Uge30=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=none" hub}}x{{hub $l.kind
    hub}}-{{hub empty $l hub}}-{{hub empty $l.items hub}}'
  value: x<no value>-false-true
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub $l.metadata.labels
    | print | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier in (web, db)" "!odd"
    hub}}x{{hub $l.data.doc | fromYaml | toYaml | b64enc hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier in (web, db)" "!odd" hub}}x{{hub
    $l.data.doc | fromYaml | toYaml | b64enc hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub printf "%T %T"
    $l $l.items | b64enc hub}}'
  value: xbWFwW3N0cmluZ11pbnRlcmZhY2Uge30gPG5pbD4=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub $l.kind hub}}-{{hub
    empty $l hub}}-{{hub empty $l.items hub}}'
  value: x<no value>-true-true
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub
    $l.metadata.labels | print | b64enc hub}}'
  value: xPG5pbD4=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=none" hub}}x{{hub range
    $l.items hub}}{{hub .data.doc | fromYaml | print | b64enc hub}}{{hub end hub}}'
  value: x
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub $l.data.doc
    | fromYaml | toYaml | b64enc hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub $l.data.doc
    | fromYaml | toYaml | b64enc hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub
    $l.items | len hub}}'
  value: x3
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a-b" hub}}x{{hub $l.items | len
    hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "a-b" hub}}x{{hub $l.items | len
    hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub $l.kind
    hub}}-{{hub empty $l hub}}-{{hub empty $l.items hub}}'
  value: x<no value>-false-false
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub $l.kind hub}}-{{hub
    empty $l hub}}-{{hub empty $l.items hub}}'
  value: xConfigMap-false-true
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier in (web, db)" "!odd"
    hub}}x{{hub range $l.items hub}}{{hub .data.doc | fromYaml | print | b64enc hub}}{{hub
    end hub}}'
  value: xbWFwW3doZW46MjAyNS0wMy0wMSAwMDowMDowMCArMDAwMCBVVEMgMTAwOnhdbWFwW2E6CnRleHQKXQ==
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub range
    $l.items hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub end hub}}'
  value: xConfigMap-a_ConfigMap-a.b_
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub $l.items | len
    hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub $l.items | len hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=none" hub}}x{{hub range
    $l.items hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub end hub}}'
  value: x
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub $l.items
    | len hub}}'
  value: x5
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub printf "%T
    %T" $l $l.items | b64enc hub}}'
  value: xbWFwW3N0cmluZ11pbnRlcmZhY2Uge30gW11pbnRlcmZhY2Uge30=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub range
    $l.items hub}}{{hub .data.doc | fromYaml | print | b64enc hub}}{{hub end hub}}'
  value: xbWFwW3doZW46MjAyNS0wMy0wMSAwMDowMDowMCArMDAwMCBVVEMgMTAwOnhdbWFwW2E6WzggMTAwMCA8bmlsPl1d
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub
    $l.kind hub}}-{{hub empty $l hub}}-{{hub empty $l.items hub}}'
  value: x<no value>-false-false
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub
    printf "%T %T" $l $l.items | b64enc hub}}'
  value: xbWFwW3N0cmluZ11pbnRlcmZhY2Uge30gW11pbnRlcmZhY2Uge30=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub range $l.items
    hub}}{{hub .data.doc | fromYaml | print | b64enc hub}}{{hub end hub}}'
  value: x
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub range $l.items
    hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub end hub}}'
  value: x
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub $l.data | toYaml
    | b64enc hub}}'
  value: xIjkiOiAiMS4wIgpkb2M6ICd7MTAwOiB4LCB3aGVuOiAyMDI1LTAzLTAxfSc=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub printf "%T
    %T" $l $l.items | b64enc hub}}'
  value: xbWFwW3N0cmluZ11pbnRlcmZhY2Uge30gPG5pbD4=
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier" hub}}x{{hub $l.data
    | toYaml | b64enc hub}}'
  value: xbnVsbA==
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a" hub}}x{{hub range $l.items
    hub}}{{hub .data.doc | fromYaml | print | b64enc hub}}{{hub end hub}}'
  value: x
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub $l.data.doc
    | fromYaml | toYaml | b64enc hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier=web" hub}}x{{hub $l.data.doc
    | fromYaml | toYaml | b64enc hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier,tier!=web" hub}}x{{hub
    range $l.items hub}}{{hub .kind hub}}-{{hub .metadata.name hub}}_{{hub end hub}}'
  value: xConfigMap-a-b_ConfigMap-a10_ConfigMap-a2_
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub $l.items
    | len hub}}'
  value: '{{hub $l := lookup "v1" "ConfigMap" "" "absent" hub}}x{{hub $l.items | len
    hub}}'
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "a-b" hub}}x{{hub $l.data | toYaml
    | b64enc hub}}'
  value: xIjkiOiAiMS4wIgpkb2M6IHwyCiAgZmlyc3Q6IHllcw==
- template: '{{hub $l := lookup "v1" "ConfigMap" "" "" "tier in (web, db)" "!odd"
    hub}}x{{hub $l.kind hub}}-{{hub empty $l hub}}-{{hub empty $l.items hub}}'
  value: x<no value>-false-false
