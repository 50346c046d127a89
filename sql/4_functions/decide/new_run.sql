-- `first_at` is the date of the publication that starts it.
create or replace function ledger_data.new_run(p_published_at timestamptz, p_is_stated boolean, p_reaches_back boolean) returns jsonb
language sql stable as $$
    select jsonb_build_object(
        'first_at', p_published_at, 'observed_at', p_published_at, 'observed_is_stated', p_is_stated,
        'counts_from', case when not p_reaches_back then p_published_at end,
        'renewed_at', null, 'stated_renewed_at', null, 'outdated_at', null
    )
$$;
