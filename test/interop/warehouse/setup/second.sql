insert into raw.patients values (3, 'Cy mark_name', 'mark_email@three', '557 mark_phone', 'Rome', now());
update raw.patients set email = 'mark_email@one', city = 'Bergen', updated_at = now() where id = 1;
call ops.nightly();
