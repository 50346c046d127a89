-- Not current_user, which is the owner inside a security definer function.
create or replace function ledger_data.acting_role() returns text
language sql stable as $$
    select coalesce(nullif(current_setting('role'), 'none'), session_user::text)
$$;
