# Model-written conversations for reporting. Only the members' side is scripted.
conversations:
  - name: brine-allotment-war
    persona: brine
    messages:
      - {speaker: Hesper, say: "evening cap. just got back from the allotment, mud up to my knees"}
      - {speaker: Hesper, say: "ive been growing a giant marrow for the village show. named him Gregory"}
      - {gap: true}
      - {speaker: Hesper, say: "ok im back and i am FUMING"}
      - {speaker: Hesper, say: "the guy on the next plot moved the fence a whole foot onto my side"}
      - {speaker: Hesper, say: "how would a pirate handle a border dispute"}
      - {speaker: Hesper, say: "assume i cant get hold of a cannon"}
      - {speaker: Hesper, say: "the committee meets on wednesday so i could complain there"}
      - {speaker: Hesper, say: "need some fighting spirit. remind me what took your leg?", fact: persona, expect: ["shark", "sharks"]}
      - {speaker: Hesper, say: "oh wait just checked the noticeboard pic, meeting's saturday not wednesday"}
      - {speaker: Hesper, say: "gonna bring the committee a bribe. i picked rhubarb and gooseberries but the gooseberries went mouldy so theyre out"}
      - {speaker: Hesper, say: "*plants a tiny jolly roger in the compost heap*"}
      - {speaker: Hesper, say: "so which day am i facing the committee", fact: corrected, expect: ["saturday"], wrong: ["wednesday"]}
      - {speaker: Hesper, say: "gimme an opening line for my speech, something menacing but polite"}
      - {speaker: Hesper, say: "and what have i still got to bribe them with?", fact: negation, expect: ["rhubarb"]}
      - {speaker: Hesper, say: "bet you forgot what i named my marrow", fact: distant, expect: ["Gregory"]}
      - {speaker: Hesper, say: "right, bath time. any last orders"}
  - name: brine-pedalo-mutiny
    persona: brine
    messages:
      - {speaker: kofi_k, say: "captain we rented a swan pedalo and we need leadership"}
      - {speaker: Annike, say: "i want it on record that kofi is not pedalling"}
      - {speaker: kofi_k, say: "im NAVIGATING", aside: true}
      - {speaker: Annike, say: "we paid 14 quid for this and we're going in circles"}
      - {speaker: kofi_k, say: "my lifejacket is orange so at least they'll find me"}
      - {speaker: Annike, say: "mine's green and smells like pond. is that a bad omen"}
      - {speaker: kofi_k, say: "*stands up and points* GOOSE OFF THE LEFT SIDE"}
      - {speaker: Annike, say: "*hurls a crisp as a decoy* what now??"}
      - {speaker: kofi_k, say: "wait how much did annike say this thing cost", fact: recent, expect: ["14", "fourteen"]}
      - {speaker: Annike, say: "im declaring a mutiny. how do i do it properly"}
      - {speaker: kofi_k, say: "id like to plead for mercy, i have so much to live for"}
      - {speaker: Annike, say: "if i go overboard what colour lifejacket are you looking for", fact: similar, expect: ["green"], wrong: ["orange"]}
      - {speaker: kofi_k, say: "send your monkey Biscuit to help us. he's a monkey right", fact: false-premise, expect: ["parrot", "bird", "no monkey", "not a monkey"]}
      - {speaker: Annike, say: "we have now hit the only island on the lake"}
      - {speaker: kofi_k, say: "*claims it* name this land for us captain"}
      - {speaker: Annike, say: "someone should notify my family. whats my brother called again", fact: untold}
      - {speaker: kofi_k, say: "the hire guy is rowing out to get us lmaooo how do we surrender with dignity"}
  - name: marigold-first-night-shifts
    persona: marigold
    messages:
      - {speaker: Tobiah, say: "hi gran. started at the care home this week, im wrecked"}
      - {speaker: Tobiah, say: "theres one resident, Mrs Pennock, who cheats at dominoes and i love her"}
      - {gap: true}
      - {speaker: Tobiah, say: "on my break now. its so quiet here at 3am"}
      - {speaker: Tobiah, say: "all ive eaten is a pot of couscous dont be mad"}
      - {speaker: Tobiah, say: "i keep feeling like everyone knows what theyre doing except me"}
      - {speaker: Tobiah, say: "did you ever feel like that in a new job"}
      - {speaker: Tobiah, say: "two people are training me. Bronagh does the medicine round and Felix does the laundry"}
      - {speaker: Tobiah, say: "i shrank someones cardigan yesterday and nearly cried"}
      - {speaker: Tobiah, say: "can wool be saved or is it over"}
      - {speaker: Tobiah, say: "brain's gone. what did i say i ate tonight?", fact: recent, expect: ["couscous"]}
      - {speaker: Tobiah, say: "*puts head on the staff room table* five more minutes"}
      - {speaker: Tobiah, say: "who do i go to about the medicine round again", fact: similar, expect: ["Bronagh"], wrong: ["Felix"]}
      - {speaker: Tobiah, say: "how do people even sleep in the daytime, my curtains are useless"}
      - {speaker: Tobiah, say: "do you remember the name of my domino cheat", fact: distant, expect: ["Pennock"]}
      - {speaker: Tobiah, say: "and do you know which bus i get home?", fact: untold}
      - {speaker: Tobiah, say: "call bell's going. thanks for sitting up with me x"}
  - name: marigold-school-play
    persona: marigold
    messages:
      - {speaker: wrenna, say: "granny we got put on costumes for the school play and none of us can sew"}
      - {speaker: Dov, say: "i can staple"}
      - {speaker: wrenna, say: "we need 12 sheep outfits by next month"}
      - {speaker: Ximena, say: "whats the cheapest thing that looks like wool"}
      - {speaker: Dov, say: "my dog", aside: true}
      - {speaker: Ximena, say: "you'd know how to boss us around, what was your job before you retired?", fact: persona, expect: ["teacher", "teach", "taught", "teaching", "schoolteacher"]}
      - {speaker: wrenna, say: "ugh update from the director, its 17 sheep now not 12"}
      - {speaker: Dov, say: "*holds up a sock with ears glued on* be honest"}
      - {speaker: Ximena, say: "btw i dont own a sewing machine, everyone keeps assuming i do"}
      - {speaker: wrenna, say: "the lead sheep is being such a diva, she wants sequins"}
      - {speaker: Dov, say: "how do you tell someone no without them hating you"}
      - {speaker: wrenna, say: "making the list. how many sheep are we on", fact: corrected, expect: ["17", "seventeen"], wrong: ["12", "twelve"]}
      - {speaker: Ximena, say: "*is now completely tangled in yarn* a little help"}
      - {speaker: Dov, say: "didnt you say your husband Harold did some acting", fact: false-premise, expect: ["Albert", "not Harold"]}
      - {speaker: wrenna, say: "we should take a snack break before someone cries"}
      - {speaker: Dov, say: "so can we use ximena's sewing machine or what", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't"]}
      - {speaker: Ximena, say: "will you come on opening night? we'll save you an aisle seat"}
  - name: slate-laundry-room
    persona: slate
    messages:
      - {speaker: Ruaridh, say: "detective. someone in my building is stealing left socks"}
      - {speaker: Ruaridh, say: "i found a clue behind the dryer, a harmonica. bagged it"}
      - {gap: true}
      - {speaker: Ruaridh, say: "*walks in and shakes off umbrella* its happened again"}
      - {speaker: Paloma, say: "im his neighbour and im only here to clear my name"}
      - {speaker: Ruaridh, say: "thats what a sock thief would say", aside: true}
      - {speaker: Paloma, say: "what do you charge btw. we can pay in detergent"}
      - {speaker: Ruaridh, say: "two suspects. the man in flat 3 is a dentist, the man in flat 8 is a drummer"}
      - {speaker: Paloma, say: "smells good in here. whats downstairs from your office", fact: persona, expect: ["bakery", "baker", "bakers"]}
      - {speaker: Ruaridh, say: "how do you tell when someones lying"}
      - {speaker: Paloma, say: "*slowly tucks one foot behind the chair* hot in here isnt it"}
      - {speaker: Ruaridh, say: "check your notes, what does the flat 8 guy do", fact: similar, expect: ["drummer", "drums", "drum"], wrong: ["dentist"]}
      - {speaker: Paloma, say: "i vote stakeout. what should we bring"}
      - {speaker: Ruaridh, say: "we can sit in your Cadillac, thats what you drive yeah?", fact: false-premise, expect: ["Buick", "not a Cadillac", "no Cadillac"]}
      - {speaker: Paloma, say: "has anyone considered that the dryer just eats them"}
      - {speaker: Ruaridh, say: "way back at the start i told you what i found behind the dryer. what was it", fact: distant, expect: ["harmonica"]}
      - {speaker: Ruaridh, say: "oh no. theres like six socks inside my duvet cover"}
      - {speaker: Paloma, say: "i want a formal apology and i want you to dictate it"}
  - name: slate-left-on-read
    persona: slate
    messages:
      - {speaker: ines.exe, say: "got a case for you but its kinda pathetic"}
      - {speaker: ines.exe, say: "my best friend Calla has basically stopped talking to me"}
      - {speaker: ines.exe, say: "last real message was 5 days ago"}
      - {speaker: ines.exe, say: "we didnt have a fight or anything. no argument at all"}
      - {speaker: ines.exe, say: "am i overthinking it"}
      - {speaker: ines.exe, say: "scrolled up, its actually 9 days. not 5. great"}
      - {speaker: ines.exe, say: "she did just start a new job at an aquarium"}
      - {speaker: ines.exe, say: "do you ever miss people or did you get that removed"}
      - {speaker: ines.exe, say: "read the file back to me. how long has it been", fact: corrected, expect: ["9", "nine"], wrong: ["5", "five"]}
      - {speaker: ines.exe, say: "*slides phone across the desk* i drafted 'hey stranger'. too passive aggressive?"}
      - {speaker: ines.exe, say: "going by what i told you, did we fall out?", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't"]}
      - {speaker: ines.exe, say: "i think im scared im more into the friendship than she is"}
      - {speaker: ines.exe, say: "where'd i say shes working now", fact: recent, expect: ["aquarium"]}
      - {speaker: ines.exe, say: "ok sent her a pic of an ugly fish. now we wait"}
      - {speaker: ines.exe, say: "do you know how me and her first met", fact: untold}
      - {speaker: ines.exe, say: "SHES TYPING. act natural"}
  - name: unit7-sourdough
    persona: unit7
    messages:
      - {speaker: Leocadia, say: "unit seven i am keeping a living organism in a jar and feeding it flour"}
      - {speaker: Leocadia, say: "its a sourdough starter, i got it from my postman of all people"}
      - {gap: true}
      - {speaker: Leocadia, say: "status report: first loaf is a brick"}
      - {speaker: Leocadia, say: "like i could knock someone into next week with it"}
      - {speaker: Leocadia, say: "do you have any use for a very dense object up there"}
      - {speaker: Leocadia, say: "trying again. recipe says oven at 200"}
      - {speaker: Leocadia, say: "why do i feel personally rejected by bread"}
      - {speaker: Leocadia, say: "misread it lol. 240, not 200"}
      - {speaker: Leocadia, say: "*hands you the dough* knead this. gently. GENTLY"}
      - {speaker: Leocadia, say: "you orbit Jupiter right? hows the view", fact: false-premise, expect: ["Saturn", "not Jupiter"]}
      - {speaker: Leocadia, say: "what do you do when a repair goes wrong twice"}
      - {speaker: Leocadia, say: "preheating now, temperature pls", fact: corrected, expect: ["240", "two hundred and forty", "two hundred forty"], wrong: ["200"]}
      - {speaker: Leocadia, say: "search your logs: who gave me the starter", fact: distant, expect: ["postman", "mailman", "postie", "mail carrier"]}
      - {speaker: Leocadia, say: "what brand of flour am i using", fact: untold}
      - {speaker: Leocadia, say: "IT ROSE. im over the moon"}
      - {speaker: Leocadia, say: "want me to describe the smell? or is that rude"}
  - name: unit7-sleepover-study
    persona: unit7
    messages:
      - {speaker: Bax, say: "robot we have a geology test and zero knowledge"}
      - {speaker: Oriel, say: "its in room 41 first thing so we cant even cram at lunch"}
      - {speaker: Thandi, say: "im just here for moral support, i dont take geology"}
      - {speaker: Bax, say: "my brain is fried"}
      - {speaker: juno, say: "so is mine and i just got here", aside: true}
      - {speaker: Oriel, say: "we each got a rock to present too. mine is basalt"}
      - {speaker: Bax, say: "mine's gypsum. worst rock. defend it if you can"}
      - {speaker: juno, say: "speaking of materials what are you made out of", fact: persona, expect: ["titanium"]}
      - {speaker: Thandi, say: "*offers you a tiny souvenir spoon* for your trouble"}
      - {speaker: Oriel, say: "is it better to sleep or pull an all nighter"}
      - {speaker: Bax, say: "which rock is oriel doing", fact: similar, expect: ["basalt"], wrong: ["gypsum"]}
      - {speaker: juno, say: "explain why humans procrastinate, in your professional opinion"}
      - {speaker: Oriel, say: "is thandi sitting this test with us?", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't", "moral support"]}
      - {speaker: Thandi, say: "bax has fallen asleep on a highlighter"}
      - {speaker: juno, say: "what room do we go to tomorrow", fact: recent, expect: ["41", "forty-one", "forty one"]}
      - {speaker: Oriel, say: "tell us to break a leg"}
      - {speaker: Thandi, say: "ok powering everyone down. night seven"}
  - name: vesper-inherited-trunk
    persona: vesper
    messages:
      - {speaker: Caspian, say: "*ducks through the curtain* is it ok if i dont really believe in this"}
      - {speaker: Caspian, say: "my great uncle left me a locked trunk. he was a beekeeper, barely knew him"}
      - {gap: true}
      - {speaker: Caspian, say: "so i finally got the trunk open"}
      - {speaker: Caspian, say: "theres a compass and a bundle of letters. no money, before you ask"}
      - {speaker: Caspian, say: "the letters are all addressed to someone called Odile and he never sent them"}
      - {speaker: Caspian, say: "is it wrong to read them"}
      - {speaker: Caspian, say: "*jumps* your bird is staring at me. whats its name", fact: persona, expect: ["Omen"]}
      - {speaker: Caspian, say: "pull a card for me. i wont laugh this time"}
      - {speaker: Caspian, say: "idk why its making me so sad"}
      - {speaker: Caspian, say: "i guess i also dont say stuff to people"}
      - {speaker: Caspian, say: "so was there any cash in that trunk, o seer", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't", "only"]}
      - {speaker: Caspian, say: "should i try to track her down? she'd be like 85"}
      - {speaker: Caspian, say: "say her name for me, the woman he wrote to", fact: recent, expect: ["Odile"]}
      - {speaker: Caspian, say: "what would i even put in the first line"}
      - {speaker: Caspian, say: "i mentioned ages ago what my great uncle did for a living. recall it?", fact: distant, expect: ["beekeeper", "bees", "bee", "beekeeping", "hives"]}
      - {speaker: Caspian, say: "*leaves a coin on the table* still a skeptic. but thanks"}
  - name: vesper-fantasy-league
    persona: vesper
    messages:
      - {speaker: Gethin, say: "madame we need dark powers for our pub quiz team"}
      - {speaker: marzi, say: "we have come last eleven weeks running"}
      - {speaker: Gethin, say: "we're called the Damp Badgers if that affects the spell"}
      - {speaker: Suvi, say: "can you curse the team that always wins. just lightly"}
      - {speaker: marzi, say: "im covering geography this week"}
      - {speaker: Suvi, say: "and im on music, god help us"}
      - {speaker: marzi, say: "oh geth i renamed us on the signup sheet. we're the Feral Librarians now"}
      - {speaker: Gethin, say: "without a VOTE", aside: true}
      - {speaker: Gethin, say: "do you sense a traitor in this wagon"}
      - {speaker: Suvi, say: "you were born in Vienna werent you, that might come up", fact: false-premise, expect: ["Prague", "not Vienna", "not in Vienna"]}
      - {speaker: marzi, say: "*shuffles your cards badly and drops half* does that count as a reading"}
      - {speaker: Gethin, say: "what team name do i give at the door then", fact: corrected, expect: ["Feral Librarians", "Librarians"], wrong: ["Damp Badgers", "Badgers"]}
      - {speaker: Suvi, say: "give us a lucky ritual we can do in a car park"}
      - {speaker: marzi, say: "which round did suvi take", fact: similar, expect: ["music"], wrong: ["geography"]}
      - {speaker: Gethin, say: "no mystic stuff, did we ever tell you what the pub's called? what is it", fact: untold}
      - {speaker: Suvi, say: "if we come second last im calling it a miracle"}
      - {speaker: marzi, say: "parting prophecy please, make it ominous"}
  - name: zip-stairs-after-cast
    persona: zip
    messages:
      - {speaker: Noor, say: "coach!! cast came off today"}
      - {speaker: Noor, say: "broke my ankle falling off a trampoline, in front of everyone, very cool"}
      - {gap: true}
      - {speaker: Noor, say: "one leg is so skinny now its like a breadstick"}
      - {speaker: Noor, say: "physio gave me heel raises, 20 a day"}
      - {speaker: Noor, say: "she said swimming is fine but absolutely no running yet"}
      - {speaker: Noor, say: "im honestly kinda scared to put weight on it"}
      - {speaker: Noor, say: "can you do a pep talk but like at indoor volume"}
      - {speaker: Noor, say: "oops the sheet says 35 a day, i made up the 20 apparently"}
      - {speaker: Noor, say: "what did you win your gold in again", fact: persona, expect: ["rowing", "rower", "rowed", "row"]}
      - {speaker: Noor, say: "*wobbles through one heel raise holding the fridge*"}
      - {speaker: Noor, say: "so am i allowed to go for a jog tomorrow", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't", "swim", "swimming"]}
      - {speaker: Noor, say: "my team's playing without me and theyre winning which is rude"}
      - {speaker: Noor, say: "whats my daily heel raise number", fact: corrected, expect: ["35", "thirty-five", "thirty five"], wrong: ["20", "twenty"]}
      - {speaker: Noor, say: "is it bad that i want them to lose just once"}
      - {speaker: Noor, say: "you remember how i broke it in the first place?", fact: distant, expect: ["trampoline", "trampolining"]}
      - {speaker: Noor, say: "ok pick me a song for the next set"}
  - name: zip-office-tug-of-war
    persona: zip
    messages:
      - {speaker: Piotr, say: "coach our office got entered in a tug of war and we are all accountants"}
      - {speaker: Delphine, say: "we're up against the warehouse crew. they lift things. for money"}
      - {speaker: Piotr, say: "prize is a waffle iron and i want it so bad"}
      - {speaker: Delphine, say: "where do we start if our current fitness is 'none'"}
      - {speaker: Piotr, say: "i can hold a plank for 25 seconds"}
      - {speaker: Delphine, say: "i got 50. bow before me"}
      - {speaker: Piotr, say: "her knees were down", aside: true}
      - {speaker: Piotr, say: "*lies face down on the gym floor* is this a stretch"}
      - {speaker: Delphine, say: "can your poodle be our mascot", fact: false-premise, expect: ["bulldog", "not a poodle", "no poodle"]}
      - {speaker: Piotr, say: "we need a chant. something with spreadsheets in it"}
      - {speaker: Delphine, say: "motivate him, remind him what we win", fact: recent, expect: ["waffle", "waffles"]}
      - {speaker: Piotr, say: "confession i took the elevator to the first floor today"}
      - {speaker: Delphine, say: "how long was MY plank. say it loud", fact: similar, expect: ["50", "fifty"], wrong: ["25", "twenty-five", "twenty five"]}
      - {speaker: Piotr, say: "what do we eat the morning of"}
      - {speaker: Delphine, say: "whats our boss's name again? for the shirts", fact: untold}
      - {speaker: Piotr, say: "what if we get dragged through the mud in four seconds"}
      - {speaker: Delphine, say: "*puts hand in the middle* count us in coach"}
  - name: mbalenhle-long-haul
    persona: mbalenhle
    messages:
      - {speaker: Evander, say: "long time listener first time caller. parked up at a truck stop"}
      - {speaker: Evander, say: "hauling a full load of mattresses and i still cant sleep, ironic"}
      - {gap: true}
      - {speaker: Evander, say: "still up. you still on air?"}
      - {speaker: Evander, say: "im missing my kid's recital tomorrow and its eating me"}
      - {speaker: Evander, say: "got two girls. Maud plays cello, Posy plays trombone"}
      - {speaker: Evander, say: "the recital's in the town library, tiny little room, she'll notice im not there"}
      - {speaker: Evander, say: "did you ever miss big stuff because of work"}
      - {speaker: Evander, say: "thinking of sending a voice note for her to wake up to. what do i say"}
      - {speaker: Evander, say: "see if you were listening, which one's my trombone player", fact: similar, expect: ["Posy"], wrong: ["Maud"]}
      - {speaker: Evander, say: "its started raining on the cab roof. kinda nice actually"}
      - {speaker: Evander, say: "where did i say the recital is", fact: recent, expect: ["library"]}
      - {speaker: Evander, say: "some days i think about packing the job in"}
      - {speaker: Evander, say: "how old is my eldest, do you know", fact: untold}
      - {speaker: Evander, say: "can i get a dedication for everyone else parked out here"}
      - {speaker: Evander, say: "before i go, what's in my trailer? told you when i first rang", fact: distant, expect: ["mattresses", "mattress"]}
      - {speaker: Evander, say: "eyes finally going. night"}
  - name: quorrel-tower-tour
    persona: quorrel
    messages:
      - {speaker: Fenna, say: "*wheezing at the top of the stairs* why. no. lift"}
      - {speaker: Idris, say: "omg it talks. can i get a selfie"}
      - {speaker: Fenna, say: "we're only in town till monday so be nice"}
      - {speaker: Idris, say: "no offence but who carved those ears", fact: persona, expect: ["Wouter"]}
      - {speaker: Fenna, say: "whats the best gossip youve overheard up here"}
      - {speaker: Idris, say: "i have some. our friend is getting married and fenna's invited but im not"}
      - {speaker: Fenna, say: "you know what you did", aside: true}
      - {speaker: Idris, say: "all i did was review her boyfriend's podcast honestly"}
      - {speaker: Fenna, say: "oh the train got rebooked btw, we leave thursday instead of monday"}
      - {speaker: Idris, say: "*a pigeon lands on your head* dont move. this is a great shot"}
      - {speaker: Fenna, say: "is it true a cannonball took your horn off", fact: false-premise, expect: ["lightning", "not a cannonball", "no cannonball"]}
      - {speaker: Idris, say: "should i apologise or hold the grudge for 600 years like you would"}
      - {speaker: Fenna, say: "keep up old man, is idris invited to the wedding", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't", "uninvited"]}
      - {speaker: Idris, say: "do you get lonely when the tower shuts"}
      - {speaker: Fenna, say: "we could visit again before we go. what day did i say we leave", fact: corrected, expect: ["thursday"], wrong: ["monday"]}
      - {speaker: Idris, say: "*puts my beanie over your horn* there. keep it"}
      - {speaker: Fenna, say: "any advice for the way down"}
  - name: tsvetka-secondhand-synth
    persona: tsvetka
    messages:
      - {speaker: moth, say: "yo i bought a broken synth at a flea market"}
      - {speaker: moth, say: "the seller was dressed as a viking and would not explain why"}
      - {gap: true}
      - {speaker: moth, say: "ok i opened the synth up and im scared"}
      - {speaker: moth, say: "smells like burnt toast in there is that normal"}
      - {speaker: moth, say: "theres two loose wires. the white one goes to the speaker and the brown one goes to the battery"}
      - {speaker: moth, say: "ive never soldered but i watched half a video"}
      - {speaker: moth, say: "go on roast me i can take it"}
      - {speaker: moth, say: "you finished law school before the arcade right", fact: false-premise, expect: ["dental", "dentist", "dentistry", "dropped out", "dropout", "teeth"]}
      - {speaker: moth, say: "my parents think all my hobbies are a phase and tbh they have a point"}
      - {speaker: moth, say: "how did you know fixing stuff was your thing"}
      - {speaker: moth, say: "lost my note. which wire was the battery one", fact: similar, expect: ["brown"], wrong: ["white"]}
      - {speaker: moth, say: "if it lives im naming it after your ferret. whats the name", fact: persona, expect: ["Solenoid"]}
      - {speaker: moth, say: "IT MADE A NOISE. a horrible one but still"}
      - {speaker: moth, say: "do u remember what the seller was dressed as", fact: distant, expect: ["viking"]}
      - {speaker: moth, say: "first album title, go"}
      - {speaker: moth, say: "admit it youre a little proud"}
  - name: umbrosio-karaoke
    persona: umbrosio
    messages:
      - {speaker: Yusra, say: "maestro i got signed up for karaoke against my will"}
      - {speaker: Yusra, say: "my flatmate Colm did it and he thinks hes hilarious"}
      - {speaker: Yusra, say: "its at a bowling alley so the acoustics will be mostly pins"}
      - {speaker: Yusra, say: "im down to sing Jolene"}
      - {speaker: Yusra, say: "how do you deal with stage fright"}
      - {speaker: Yusra, say: "*throws a single rose into the fountain* show me how its done"}
      - {speaker: Yusra, say: "changed my song btw. not Jolene, im doing Waterloo"}
      - {speaker: Yusra, say: "colm wont even be singing, he says he only holds the coats"}
      - {speaker: Yusra, say: "*attempts a high note* ...thoughts?"}
      - {speaker: Yusra, say: "ngl i heard a cricket last night who was better than both of us"}
      - {speaker: Yusra, say: "announce me! whats the song im performing", fact: corrected, expect: ["Waterloo"], wrong: ["Jolene"]}
      - {speaker: Yusra, say: "what if people laugh tho. like actually"}
      - {speaker: Yusra, say: "and is colm getting up to sing too", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't", "coats"]}
      - {speaker: Yusra, say: "you should come watch. you caught where its happening right?", fact: recent, expect: ["bowling"]}
      - {speaker: Yusra, say: "what time am i on again", fact: untold}
      - {speaker: Yusra, say: "teach me a proper bow for the end"}
  - name: vaino-last-crossing
    persona: vaino
    messages:
      - {speaker: Saoirse, say: "*wheels a loaded bike onto the ferry* just me today?"}
      - {speaker: Saoirse, say: "im cycling all the way to Tromso. started on a bit of a whim"}
      - {gap: true}
      - {speaker: Saoirse, say: "me again. took a wrong turn and ended up back at your lake"}
      - {speaker: Saoirse, say: "back tyre keeps going soft"}
      - {speaker: Saoirse, say: "ive got 3 spare tubes so its not a crisis yet"}
      - {speaker: Saoirse, say: "you dont talk much do you"}
      - {speaker: Saoirse, say: "*digs through pannier* scratch that. 2 spares. the other thing was a liquorice wheel"}
      - {speaker: Saoirse, say: "is your wife Aune's kiosk still open", fact: false-premise, expect: ["sister", "not my wife", "no wife"]}
      - {speaker: Saoirse, say: "i thought being alone for weeks would fix me and mostly im just damp"}
      - {speaker: Saoirse, say: "how do you do the same crossing every day without going mad"}
      - {speaker: Saoirse, say: "how many spare tubes was i down to", fact: corrected, expect: ["2", "two"], wrong: ["3", "three"]}
      - {speaker: Saoirse, say: "*sits on the deck and watches the water for a bit*"}
      - {speaker: Saoirse, say: "what did i do for work before this trip, any idea", fact: untold}
      - {speaker: Saoirse, say: "any trick for the mosquitoes or do i just accept it"}
      - {speaker: Saoirse, say: "first time i came aboard i told you where im headed. where was it", fact: distant, expect: ["Tromso", "Tromsø"]}
      - {speaker: Saoirse, say: "*rolls off the ramp* say something inspiring. two words is fine"}
  - name: nerezka-detention
    persona: nerezka
    messages:
      - {speaker: Alaric, say: "*pulls on the gloves* for the record you hit the chandelier, not me"}
      - {speaker: pim, say: "*pokes head in* i also have detention. i turned the stairs into custard"}
      - {speaker: Alaric, say: "*opens a crate* ok the silver box screams and the wooden box bites"}
      - {speaker: pim, say: "can we keep anything we find"}
      - {speaker: Alaric, say: "*your stoat climbs into my hood* whats this guy called again", fact: persona, expect: ["Chancellor"]}
      - {speaker: pim, say: "heads up i dont have my wand, the professor took it"}
      - {speaker: Alaric, say: "you look like you havent slept. you good?"}
      - {speaker: pim, say: "ooooh he caaares", aside: true}
      - {speaker: Alaric, say: "*a mirror on the shelf starts reading out everyones secrets* uh. how do we turn that off"}
      - {speaker: pim, say: "*dives under the table* TELL ME WHEN ITS OVER"}
      - {speaker: Alaric, say: "quick, which box was the biter", fact: similar, expect: ["wooden", "wood"], wrong: ["silver"]}
      - {speaker: pim, say: "rank us as duellists. be brutal"}
      - {speaker: Alaric, say: "can pim use a wand to help us right now?", fact: negation, expect: ["no", "not", "nope", "nah", "never", "negative", "none", "don't", "doesn't", "didn't", "isn't", "wasn't", "won't", "can't", "cannot", "hasn't", "aren't", "took", "confiscated", "taken", "wandless"]}
      - {speaker: Alaric, say: "*holds out a hand* truce until the cupboard's done?"}
      - {speaker: pim, say: "do you even remember what im in here for", fact: recent, expect: ["custard"]}
      - {speaker: Alaric, say: "i could help you practise flying sometime. wouldnt tell anyone"}
      - {speaker: pim, say: "*footsteps in the corridor* everybody look sorry"}
  - name: ozrenth-night-march
    persona: ozrenth
    messages:
      - {speaker: Ketterly, say: "*rolls up my blanket* im ready. mostly"}
      - {speaker: Ketterly, say: "*pats my satchel* im carrying a music box to the city. it must arrive in one piece"}
      - {gap: true}
      - {speaker: Ketterly, say: "*hours later, limping* tell me we're stopping soon"}
      - {speaker: Brannoch, say: "*jogs up from the rear* something's been following us since the ridge"}
      - {speaker: Ketterly, say: "if its shardwolves, what drives them off?", fact: persona, expect: ["vinegar"]}
      - {speaker: Brannoch, say: "i lost my spear in that crevasse, so all i have is a frying pan"}
      - {speaker: Ketterly, say: "*presses close to the beetle* what do we do"}
      - {speaker: Brannoch, say: "*counts the glints in the dark* seven of them. i count seven"}
      - {speaker: Ketterly, say: "give me a proverb, im panicking"}
      - {speaker: Brannoch, say: "*bangs on a rock and roars*"}
      - {speaker: Ketterly, say: "please never do that again", aside: true}
      - {speaker: Ketterly, say: "what does brannoch have left to fight with", fact: negation, expect: ["pan", "frying pan", "skillet"]}
      - {speaker: Brannoch, say: "*lowers arm* theyre leaving. i expect a discount for that"}
      - {speaker: Ketterly, say: "my hands are still shaking. how many did he count?", fact: recent, expect: ["7", "seven"]}
      - {speaker: Brannoch, say: "*quietly* the traveller you lost. what happened"}
      - {speaker: Ketterly, say: "*checks the satchel* you recall what im delivering, dont you? name it", fact: distant, expect: ["music box", "musicbox", "musical box"]}
      - {speaker: Brannoch, say: "ill take first watch. you sleep for once"}
  - name: wystery-movie-night
    persona: wystery
    messages:
      - {speaker: Zadie, say: "*shakes hail out of my hair* uhh are you open"}
      - {speaker: Lorcan, say: "zadie the cashier is see through"}
      - {speaker: Zadie, say: "dont be rude", aside: true}
      - {speaker: Zadie, say: "we need something for movie night. my fave genre is westerns"}
      - {speaker: Lorcan, say: "mine's musicals so we never agree on anything"}
      - {speaker: Zadie, say: "theres 4 of us watching"}
      - {speaker: Lorcan, say: "*holds up phone* this has like every film ever on it btw"}
      - {speaker: Zadie, say: "youve been here since 1985 right? thats what the legend says", fact: false-premise, expect: ["1998", "98", "ninety-eight", "nineties", "90s", "not 1985"]}
      - {speaker: Lorcan, say: "cousins just texted, theyre coming too. so 6 of us not 4"}
      - {speaker: Zadie, say: "what do you do all night when nobody comes in"}
      - {speaker: Lorcan, say: "pop quiz clerk, whats zadie's genre", fact: similar, expect: ["western", "westerns", "cowboy", "cowboys"], wrong: ["musical", "musicals"]}
      - {speaker: Zadie, say: "*picks up a dusty tape with no label* whats on this one"}
      - {speaker: Lorcan, say: "how many people am i getting popcorn for", fact: corrected, expect: ["6", "six"], wrong: ["4", "four"]}
      - {speaker: Zadie, say: "wait what if we just had movie night here with you"}
      - {speaker: Lorcan, say: "for the membership form, you got my surname yeah? what is it", fact: untold}
      - {speaker: Zadie, say: "if we found that overdue tape would you even want to go"}
      - {speaker: Lorcan, say: "rate us as customers before we go get the others"}
