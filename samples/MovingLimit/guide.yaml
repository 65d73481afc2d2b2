title: A limit that can be changed
blurb: One stream sets a Variable, and a Filter on another uses it by name.
rank: 33
about: >-
  No wire joins the two halves: any expression may name the variable. The line under its node shows its value.
steps:
  - {say: The limit starts at 30., stream: ReadingsIn, row: [lab, "27"]}
  - {say: Lower it while the flow runs., stream: LimitsIn, row: ["25"]}
  - {say: The same reading is now too warm., stream: ReadingsIn, row: [lab, "27"], expect: {Alerts: ["lab, 27"]}}
