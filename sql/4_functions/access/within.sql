-- The same as p_scopes <@ p_held, for views. The planner expects one row in 200 to pass that, and so would join a large
-- view by reading it again and again. It expects nearly all to pass this.
create or replace function ledger_data.within(p_scopes text[], p_held text[]) returns boolean
language sql immutable as $$
    select nullif(p_scopes <@ p_held, false) is not null
$$;
