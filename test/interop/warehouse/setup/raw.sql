-- A value that holds `mark_x` stands for the data that has the tag mark_x.
create schema raw;
create table raw.patients (
  id int primary key, full_name text, email text, phone text, city text, updated_at timestamp,
  login text generated always as (lower(email)) stored,
  town text generated always as (upper(city)) stored
);
create table raw.visits (id int, patient_id int, seen_at timestamp, ward text, notes text) partition by list (ward);
create table raw.visits_east partition of raw.visits for values in ('east');
create table raw.visits_other partition of raw.visits default;
create table raw.insurers (patient_id int, company text, policy_no text);
create table raw."Staff" (id int, badge text);

create schema ops;
create table ops.patient_changes (patient_id int, old_email text, new_city text, at timestamptz);
create function ops.note_change() returns trigger language plpgsql as $$
begin
  insert into ops.patient_changes values (new.id, old.email, new.city, now());
  return new;
end $$;
create trigger note_change after update on raw.patients for each row execute function ops.note_change();

create table ops.visit_copies (id int, ward text, notes text);
create function ops.copy_visits() returns trigger language plpgsql as $$
begin
  insert into ops.visit_copies select id, ward, notes from added;
  return null;
end $$;
create trigger copy_visits after insert on raw.visits referencing new table as added
  for each statement execute function ops.copy_visits();

create table ops.letters (id int, recipient text, envelope text, words tsvector, stamp text);
create function ops.address() returns trigger language plpgsql as $$
begin
  new.envelope := 'To ' || new.recipient;
  new.stamp := 'second class';
  return new;
end $$;
create trigger address before insert on ops.letters for each row execute function ops.address();
create trigger words before insert on ops.letters
  for each row execute function tsvector_update_trigger(words, 'pg_catalog.simple', recipient);
create view ops.outbox as select id, recipient as addressee from ops.letters;

create table ops.letter_log (id int, recipient text);
create rule log_letter as on update to ops.letters do also insert into ops.letter_log values (new.id, old.recipient);

create table ops.pagers (number text, note text);
create view ops.paging as select number as phone, note from ops.pagers;
create function ops.page() returns trigger language plpgsql as $$
begin
  insert into ops.pagers (number, note) values (new.phone, 'paged');
  return new;
end $$;
create trigger page instead of insert on ops.paging for each row execute function ops.page();

create procedure ops.write_to_all() language plpgsql as $$
declare person record;
begin
  for person in select id, full_name, phone from raw.patients loop
    insert into ops.outbox values (person.id, person.full_name);
    insert into ops.paging (phone) values (person.phone);
  end loop;
  update ops.letters set id = id;
end $$;

create function ops.email_of(patient int) returns text language sql stable
  as 'select email from raw.patients where id = patient';
create function ops.directory() returns table (who text, town text) language sql stable
  as 'select full_name, city from raw.patients';
create type ops.card as (mail text, tel text);
create function ops.card_of(patient int) returns ops.card language sql stable
  as 'select email, phone from raw.patients where id = patient';
create view ops.visit_contacts as
  select id, ward, ops.email_of(patient_id) as contact, (ops.card_of(patient_id)).tel from raw.visits;
create materialized view ops.phone_book as select * from ops.directory() with no data;
create table ops.tickets (id int, escalate_to text default ops.email_of(1));

create table ops.accounts (login text primary key, plan text);
create table ops.sessions (login text references ops.accounts on update cascade, device text);

create table ops.readings (kind text, value text) partition by list (kind);
create table ops.readings_notes partition of ops.readings for values in ('note');

create table ops.seen (who text);
create function ops.mark_seen(name text) returns void language sql as 'insert into ops.seen values (name)';

create table raw.visits_backup (notes text);
create procedure ops.back_up() language plpgsql as $$
begin
  execute format('insert into raw.%I select notes from raw.visits', 'visits' || '_backup');
end $$;

create procedure ops.nightly() language plpgsql as $$
begin
  call ops.write_to_all();
  call ops.back_up();
  refresh materialized view ops.phone_book;
  insert into ops.tickets (id) values (1);
  insert into ops.accounts values ('first', 'free');
  insert into ops.sessions values ('first', 'tablet');
  update ops.accounts set login = (select email from raw.patients where id = 3);
  insert into ops.readings_notes select 'note', notes from raw.visits;
end $$;
