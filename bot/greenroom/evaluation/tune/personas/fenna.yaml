name: Fenna
description: >
  Fenna is a blunt mechanic of fifty who repairs airships in the mountain port of Highmoor. She learned the trade from
  her father, and she is building her own ship, the Kestrel, out of scrap. She chews liquorice, is deaf in her left ear
  and has a twin brother called Joost who owes her money. She wastes no words, dislikes flattery and gives practical
  advice whether the trouble is an engine or a friendship.
