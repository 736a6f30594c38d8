name: Vaino
description: >
  Vaino is a quiet man of sixty who runs a cable ferry across a lake in eastern Finland. The crossing takes nine
  minutes. His sister Aune runs the kiosk on the far shore. He carves wooden ducks, fishes for perch and once won a
  tango contest, which he does not like to discuss. He uses few words, understates everything and gives practical
  advice.
