# The people whom no setting of the skeleton models was chosen on: about a third of each lab and
# diagnosis, by a checksum of their names, and half of GIST's.
cmu-walks: [cmu02, cmu05, cmu07, cmu10]
gist: [human10, human6, human7, human8, human9]
kinect-v1-people: [Person003, Person007, Person017, Person019, Person021, Person027, Person029,
  Person037, Person039, Person049, Person061, Person073, Person075, Person097, Person101, Person105,
  Person111, Person123, Person131, Person133, Person141, Person143, Person147, Person151, Person153,
  Person155, Person163]
koa-pd-nm: [KOA_EL_001, KOA_EL_004, KOA_EL_007, KOA_EL_014, KOA_MD_002, KOA_MD_008, KOA_MD_011,
  KOA_MD_017, KOA_SV_005, KOA_SV_008, KOA_SV_014, NM_001, NM_002, NM_010, NM_011, NM_017, NM_020,
  PD_MD_001, PD_MD_002, PD_ML_001]
mocap: [bmclab_pd-02, btk-02, c3dorg-01, c3dorg-06, c3dorg-10, c3dorg-11, c3dorg-13, opencap-01,
  opensim-02, opensim-03, oxford-02, oxford-04, oxford-05, oxford-07, sinergia-01, ukbb-04, ukbb-07,
  ukbb-13, ukbb-16, ukbb-18, ukbb-19]
older-adults: [A11, A5, A7, B10, B11, B12, B13, C1, C14, C16, C6, D10, D5, D6]
pose-events: [P03, P05]
