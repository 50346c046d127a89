create or replace function ledger_data.new_run(p_observed_at timestamptz, p_is_stated boolean, p_reaches_back boolean) returns jsonb
language sql stable as $$
    select jsonb_build_object(
        'observed_at', p_observed_at, 'observed_is_stated', p_is_stated,
        'counts_from', case when not p_reaches_back then p_observed_at end,
        'renewed_at', null, 'stated_renewed_at', null, 'outdated_at', null
    )
$$;
