# Walking speed alone. A model that does no better has found nothing but a slow walk.
extends: measures
input:
  measures: [speed_in_legs]
  sided: []
