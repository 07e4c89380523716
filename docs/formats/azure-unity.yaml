# `Frame,Time,P0_posX,P0_posY,P0_posZ,P1_posX,...`: Azure Kinect's joints by number.
layout: azure
first_column: P0_posX
time: Time
