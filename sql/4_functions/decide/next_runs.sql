-- A claim's runs after one more publication of its document. Their keys are fields of `known_claim`.
create or replace function ledger_data.next_runs(p_runs jsonb, c ledger_data.claims, p ledger_data.publications, p_is_made boolean)
returns jsonb
language sql stable as $$
    select case
        when p_runs -> -1 ->> 'outdated_at' is null then jsonb_set(p_runs, '{-1}', p_runs -> -1 || case
            when not p_is_made then jsonb_build_object('outdated_at', p.published_at)
            when p.is_stated then jsonb_build_object('renewed_at', p.published_at, 'stated_renewed_at', p.published_at)
            else jsonb_build_object('renewed_at', p.published_at)
        end)
        when p_is_made then p_runs || ledger_data.new_run(p.published_at, p.is_stated, c.valid_from is not null)
        else p_runs
    end
$$;
