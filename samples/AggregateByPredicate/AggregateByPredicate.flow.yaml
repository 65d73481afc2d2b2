format: 1
nodes:
  ReadingsIn:
    type: input
    schema:
      oven: string
      celsius: double
  HotSpells:
    type: aggregate
    from: ReadingsIn
    dimensions:
      Spell: {type: predicate, close: celsius < 200}
    group_by:
      oven: oven
    fields:
      readings: countif(celsius >= 200)
      peak: max(celsius)
  WasHot:
    type: filter
    from: HotSpells
    predicates:
      - readings > 0
  Overheated:
    type: output
    from: WasHot
feeds:
  ReadingsIn:
    file: ReadingsIn.csv
layout:
  ReadingsIn: [0, 0]
  HotSpells: [256, 0]
  WasHot: [512, 0]
  Overheated: [768, 0]
