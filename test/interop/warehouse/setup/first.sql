insert into raw.patients values
  (1, 'Ann mark_name', 'mark_email@one', '555 mark_phone', 'Oslo', now() - interval '2 days'),
  (2, 'Bo mark_name', 'mark_email@one', '556 mark_phone', null, now() - interval '2 days');
insert into raw.visits values (1, 1, now(), 'east', 'mark_notes'), (2, 2, now(), 'west', 'mark_notes');
insert into raw.insurers values (1, 'Acme', '17');
insert into raw."Staff" values (1, '42');
